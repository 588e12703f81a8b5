#include "core/run/null_distributions.hpp"

#include <algorithm>
#include <cmath>

namespace tombola {
namespace {

constexpr u64 most_draws = 8192;
constexpr u64 null_bins = 48;

/// The first edge, and the bins' width. Where values lie on a lattice, each bin gets as many of its
/// points as the next.
std::pair<double, double> bins_over(std::vector<double> values) {
  if (values.empty()) return {0, 1};
  std::ranges::sort(values);
  const double span = values.back() - values.front();
  if (!(span > 1e-12 * std::fabs(values.front())) || std::isinf(span)) {
    const double width = std::max(std::fabs(values.front()), 1.0) / null_bins;
    return {values.front() - width * (null_bins + 1) / 2, width};
  }
  double gap = span;
  for (std::size_t k = 1; k < values.size(); ++k) {
    if (values[k] - values[k - 1] > 1e-9 * span) gap = std::min(gap, values[k] - values[k - 1]);
  }
  gap = std::min(gap, span / 8);
  return {values.front() - gap / 2, std::ceil((span / gap + 1) / null_bins - 1e-6) * gap};
}

Result histograms_of(const PlannedOutput& test, const Value& drawn) {
  const u64 items = test.null_observed.size();
  std::vector<double> edges;
  std::vector<u64> counts(items * null_bins);
  for (u64 item = 0; item < items; ++item) {
    std::vector<double> values;
    for (u64 at = item; at < drawn.items.size(); at += items) {
      if (std::isfinite(drawn.items[at])) values.push_back(drawn.items[at]);
    }
    const auto [low, width] = bins_over(values);
    for (u64 k = 0; k <= null_bins; ++k) edges.push_back(low + static_cast<double>(k) * width);
    for (const double x : values)
      ++counts[item * null_bins + static_cast<u64>(lesser((x - low) / width, null_bins - 1.0))];
  }
  Result result{.name = test.estimator->name};
  const Dimension along{"statistic", items};
  result.add("null_edges", {along, {"edge", null_bins + 1}}, std::move(edges));
  result.add("null_counts", {along, {"bin", null_bins}}, std::move(counts));
  result.add("null_observed", {along}, test.null_observed);
  return result;
}

}  // namespace

NullSampler::NullSampler(Plan& plan) : plan_(&plan) {
  std::vector<NodeId> nodes;
  for (const PlannedOutput& output : plan.outputs) {
    if (output.null_statistics >= 0) nodes.push_back(output.null_statistics);
  }
  if (!nodes.empty()) recorder_.emplace(plan, nodes, Role::pilot, most_draws);
}

Effort NullSampler::draw(const Device& device, std::vector<Result>& distributions) {
  if (!recorder_) return {};
  const Effort effort = recorder_->compile(device);
  // In additions: a few tenths of a second.
  const double budget = device.gpu ? 1e11 : 1e9;
  const double draws = std::clamp<double>(budget / recorder_->kernel().cost, 16, most_draws);
  const Recording drawn = recorder_->record(plan_->experiment.seed, 0, static_cast<u64>(draws));
  for (const PlannedOutput& output : plan_->outputs) {
    if (output.null_statistics >= 0)
      distributions.push_back(histograms_of(output, drawn[distributions.size()]));
  }
  return effort;
}

}  // namespace tombola
