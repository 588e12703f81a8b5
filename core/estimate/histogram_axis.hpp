// One axis of a histogram: its edges as they were asked for, or as the pilot suggests.
#pragma once

#include "core/estimate/estimator.hpp"

namespace tombola {

class HistogramAxis {
 public:
  HistogramAxis() = default;
  /// Even bins. Without a range, the pilot chooses one.
  HistogramAxis(i64 bins, std::optional<std::pair<double, double>> range)
      : bins_(bins), range_(std::move(range)) {}
  explicit HistogramAxis(std::vector<double> edges)
      : bins_(std::ssize(edges) - 1), edges_(std::move(edges)) {}

  i64 bins() const { return bins_; }
  bool is_even() const { return edges_.empty(); }
  bool needs_range() const { return is_even() && !range_; }
  /// From the pilot's values of each item.
  void choose_range(const std::vector<std::vector<double>>& items);

  /// How near to an edge, in bins, rounding could put a value on its wrong side.
  double margin() const;
  /// For its part of the kernel.
  std::vector<double> settings() const;
  std::vector<double> edges() const;
  void exchange(Archive& archive, const std::string& prefix);

 private:
  i64 bins_ = 0;
  std::optional<std::pair<double, double>> range_;
  /// If they are not even.
  std::vector<double> edges_;
};

}  // namespace tombola
