// A histogram with its bins joined into few enough to draw.
#pragma once

#include "core/outcome/result.hpp"

namespace tombola {

struct CoarseHistogram {
  /// A second axis, or the output's items, runs down the rows; one axis alone has a single row.
  std::vector<double> column_edges;
  std::vector<double> row_edges;
  std::vector<std::string> row_names;
  /// Row by row.
  std::vector<double> counts;
  /// What fell in the bins, below them, and above them or, with two axes, anywhere outside.
  double inside = 0;
  double below = 0;
  double above = 0;
  bool has_joined_bins = false;

  std::size_t columns() const { return column_edges.size() - 1; }
  std::size_t rows() const { return counts.size() / columns(); }
};

/// Empty bins at the ends are left out. Of a vector output with two axes, the items are added up.
CoarseHistogram coarsened(const Result& histogram, std::size_t most_columns, std::size_t most_rows);

/// What fell outside the range, in words; empty if nothing did.
std::string outside_text(const Result& histogram, const CoarseHistogram& coarse);

}  // namespace tombola
