#include "core/run/null_distributions.hpp"

#include <algorithm>
#include <cmath>

#include "core/outcome/form.hpp"

namespace tombola {
namespace {

constexpr std::size_t most_plotted = 8;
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

Result histograms_of(const PlannedOutput& test, const Value& drawn,
                     const std::vector<std::size_t>& items) {
  std::vector<double> edges;
  std::vector<u64> counts;
  std::vector<double> observed;
  for (const std::size_t item : items) {
    std::vector<double> values;
    for (u64 at = item; at < drawn.items.size(); at += test.null_observed.size()) {
      if (std::isfinite(drawn.items[at])) values.push_back(drawn.items[at]);
    }
    const auto [low, width] = bins_over(values);
    for (u64 k = 0; k <= null_bins; ++k) edges.push_back(low + static_cast<double>(k) * width);
    const u64 first = counts.size();
    counts.resize(first + null_bins);
    for (const double x : values)
      ++counts[first + static_cast<u64>(lesser((x - low) / width, null_bins - 1.0))];
    observed.push_back(test.null_observed[item]);
  }
  Result result{.name = test.estimator->name};
  const Dimension along{"statistic", items.size()};
  result.add("null_edges", {along, {"edge", null_bins + 1}}, std::move(edges));
  result.add("null_counts", {along, {"bin", null_bins}}, std::move(counts));
  result.add("null_observed", {along}, std::move(observed));
  result.add("null_items", {along}, std::vector<u64>(items.begin(), items.end()));
  return result;
}

}  // namespace

NullSampler::NullSampler(Plan& plan) : plan_(&plan) {
  std::vector<NodeId> nodes;
  u64 items = 0;
  for (PlannedOutput& output : plan.outputs) {
    // No call of an outside model is spent on a plot.
    if (output.null_statistics >= 0 && plan.graph.calls_outside({output.null_statistics}))
      output.null_statistics = -1;
    if (output.null_statistics >= 0) nodes.push_back(output.null_statistics);
    items += output.null_observed.size();
  }
  if (nodes.empty()) return;
  // Which items to show is known only after the run, so all are drawn, in about 32 MB.
  most_draws_ = std::clamp<u64>((1 << 22) / items, 16, 8192);
  recorder_.emplace(plan, nodes, Role::pilot, most_draws_);
}

Effort NullSampler::draw(const Device& device) {
  if (!recorder_) return {};
  const Effort effort = recorder_->compile(device);
  // In additions: a few tenths of a second.
  const double budget = device.gpu ? 1e11 : 1e9;
  const double draws =
      std::clamp(budget / recorder_->kernel().cost, 16.0, static_cast<double>(most_draws_));
  drawn_ = recorder_->record(plan_->experiment.seed, 0, static_cast<u64>(draws));
  recorder_.reset();
  return effort;
}

std::vector<Result> NullSampler::distributions(const std::vector<Result>& outputs) const {
  std::vector<Result> found;
  auto drawn = drawn_.begin();
  for (const PlannedOutput& test : plan_->outputs) {
    if (test.null_statistics < 0) continue;
    const Value& values = *drawn++;
    const auto result = std::ranges::find(outputs, test.estimator->name, &Result::name);
    if (result == outputs.end()) continue;
    found.push_back(histograms_of(test, values,
                                  items_to_show(*result, test.null_observed.size(), most_plotted)));
  }
  return found;
}

}  // namespace tombola
