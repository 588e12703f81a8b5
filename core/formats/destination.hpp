// Where a run's results go. Nothing is ever overwritten in place, and nothing unfinished is lost.
#pragma once

#include "core/outcome/outcome.hpp"
#include "core/support/files.hpp"

namespace tombola {

/// Where the points of a run's outside models are kept. Until the run is first saved, its journal has
/// another name, so that it is never taken for that of an older results file.
Path journal_of(const Path& results);
bool has_unsaved_journal(const Path& results);

class Destination {
 public:
  /// Checks now that the file can be written, and that what is there may be replaced. With an empty
  /// path, the file will be the first free results/STEM-NNN.h5.
  Destination(const Path& path, std::string stem, bool may_replace_anything);

  /// Writes a new file and renames it into place.
  void save(std::span<const Outcome> outcomes, bool more_to_come = false);
  /// The journal to go on with, or else a new one. This settles the name of the results file too.
  Path open_journal(bool resumes);
  /// Known once it has been saved.
  const Path& path() const { return path_; }

 private:
  Path numbered(int number) const;

  Path path_;
  std::string stem_;
};

}  // namespace tombola
