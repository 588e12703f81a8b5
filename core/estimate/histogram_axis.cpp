#include "core/estimate/histogram_axis.hpp"

#include <algorithm>
#include <cmath>

#include "core/estimate/archive.hpp"
#include "tombola/detail/edges.hpp"

namespace tombola {

void HistogramAxis::choose_range(const std::vector<std::vector<double>>& items) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  bool whole = true;
  for (const std::vector<double>& values : items) {
    for (const double x : values) {
      least = std::min(least, std::clamp(x, -1e298, 1e298));
      greatest = std::max(greatest, std::clamp(x, -1e298, 1e298));
      whole = whole && x == std::floor(x) && std::fabs(x) < 1e12;
    }
  }
  if (least > greatest) least = greatest = 0;
  const auto bins = static_cast<double>(bins_);
  const double lowest = least >= 0 ? 0 : -HUGE_VAL;
  if (whole && greatest - least < bins) {
    // A bin for each whole number.
    const double low = std::max(lowest, least - std::floor((bins - 1 - (greatest - least)) / 2));
    range_ = {low, low + bins};
    return;
  }
  // A run goes further into the tails than the pilot did.
  const double span = std::max({greatest - least, 1e-13 * bins * std::fabs(greatest), 1e-290});
  const double unit = std::pow(10, std::floor(std::log10(span / 4)));
  range_ = {std::max(lowest, std::floor((least - span / 4) / unit) * unit),
            std::ceil((greatest + span / 4) / unit) * unit};
}

double HistogramAxis::margin() const {
  const auto [low, high] = range_.value();
  return edge_margin(low, high, static_cast<double>(bins_));
}

void HistogramAxis::exchange(Archive& archive, const std::string& prefix) {
  auto [low, high] = range_.value_or(std::pair(0.0, 0.0));
  archive(prefix + "low", low);
  archive(prefix + "high", high);
  archive(prefix + "bins", bins_);
  archive(prefix + "edges", edges_);
  range_ = {low, high};
}

std::vector<double> HistogramAxis::settings() const {
  if (!is_even()) return edges_;
  const auto [low, high] = range_.value();
  return {low, high - low, static_cast<double>(bins_) / (high - low), margin()};
}

std::vector<double> HistogramAxis::edges() const {
  if (!is_even()) return edges_;
  const auto [low, high] = range_.value();
  std::vector<double> edges(bins_ + 1);
  for (i64 k = 0; k <= bins_; ++k)
    edges[k] = even_edge(low, high - low, static_cast<double>(k), static_cast<double>(bins_));
  return edges;
}

}  // namespace tombola
