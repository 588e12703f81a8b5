// One axis of a histogram: its edges as they were asked for, or as the pilot suggests.
#pragma once

#include "core/outputs/reducer.hpp"

namespace tombola {

class HistogramAxis {
 public:
  HistogramAxis() = default;
  /// Axis `k` of `count`, from the request's bins, range and edges.
  HistogramAxis(const Request& request, int k, int count);

  i64 bins() const { return bins_; }
  bool is_even() const { return edges_.empty(); }
  bool needs_range() const { return is_even() && !range_; }
  /// From the pilot's values of each item.
  void choose_range(const std::vector<std::vector<double>>& items);

  /// Its kernel part, and that part's settings.
  std::string type() const;
  std::vector<double> settings() const;
  std::vector<double> edges() const;
  void exchange(Archive& archive, const std::string& prefix);

 private:
  double margin() const;

  i64 bins_ = 100;
  std::optional<std::pair<double, double>> range_;
  /// If they are not even.
  std::vector<double> edges_;
};

inline constexpr i64 most_bins = i64{1} << 26;

}  // namespace tombola
