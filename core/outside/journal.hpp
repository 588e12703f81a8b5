// The file beside the results that holds an outside model's points. Each batch is appended as soon
// as it is finished, so a run that is killed loses none.
#pragma once

#include <fstream>
#include <map>

#include "core/outside/points.hpp"
#include "core/support/files.hpp"

namespace tombola {

/// By the hash of what identifies each model.
using PointsByModel = std::map<std::string, KnownPoints>;

class Journal {
 public:
  /// Adds the points that the file holds to `points`, and drops a last batch that was cut short.
  Journal(Path path, PointsByModel& points);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  /// Removes the file if it is empty.
  ~Journal();

  bool is_empty() const;
  void append(const std::string& model, const KnownPoints& points, std::span<const double> rows);
  void move_to(const Path& path);
  /// Replaces all that it holds.
  void rewrite(PointsByModel& points);

 private:
  void open();

  Path path_;
  std::ofstream file_;
};

}  // namespace tombola
