// Where a run's results go. Nothing is ever overwritten in place, and nothing unfinished is lost.
#pragma once

#include "core/outcome/outcome.hpp"
#include "core/support/files.hpp"

namespace tombola {

class Destination {
 public:
  /// Checks now that the file can be written, and that what is there may be replaced. With an empty
  /// path, the file will be the first free results/STEM-NNN.h5.
  Destination(Path path, std::string stem, bool may_replace_anything);

  /// Writes a new file and renames it into place.
  void save(std::span<const Outcome> outcomes, bool more_to_come = false);
  /// Where the points of outside models are kept. This settles the name of the results file too.
  Path reserve_journal();
  /// Known once it has been saved.
  const Path& path() const { return path_; }

 private:
  Path numbered(int number) const;

  Path path_;
  std::string stem_;
};

}  // namespace tombola
