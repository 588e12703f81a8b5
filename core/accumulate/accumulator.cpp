#include "core/accumulate/accumulator.hpp"

#include <fmt/core.h>

#include "core/kernel/accumulators/moments.hpp"
#include "core/kernel/accumulators/quantile.hpp"

namespace tombola {
namespace {

template <class... T> std::vector<std::string> parameters(const T&... values) {
  return {fmt::format("{}", values)...};
}

}  // namespace

Accumulator hits_accumulator(Tallied tallied, int conditions) {
  return {.header = "hits",
          .name = "Hits",
          .parameters = parameters(tallied.items, tallied.weighted, conditions),
          .takes_booleans = true,
          .tally_items = tallied.items,
          .counts = 2 + conditions,
          .sums = tallied.weighted ? 1 + conditions : 0};
}

Accumulator tails_accumulator(Tallied tallied) {
  Accumulator hits = hits_accumulator(tallied, 2);
  if (tallied.weighted && tallied.items == 1) {
    hits.name = "WeightedTails";
    hits.parameters.clear();
  }
  return hits;
}

Accumulator max_t_accumulator(Tallied statistics, bool steps_down) {
  const u64 columns = statistics.items + (steps_down ? 0 : 1);
  return {.header = "max_t",
          .name = steps_down ? "StepDown" : "SingleStep",
          .parameters = parameters(statistics.items, statistics.weighted),
          .tally_items = 1,
          .counts = 2,
          .sums = statistics.weighted ? 1 : 0,
          .own = {{Segment::Kind::numbers, 2 * columns},
                  {Segment::Kind::numbers, statistics.weighted ? 2 * columns : 0, sum_limbs}}};
}

Accumulator moments_accumulator(Tallied tallied, int variables, int degree, bool tails) {
  // For one variable, the tails are simply the next two monomials.
  if (tails && variables == 1 && degree == 2) return moments_accumulator(tallied, 1, 4, false);
  const int sums = outputs::monomial_count(variables, degree) + (tails ? 2 * variables : 0);
  return {.header = "moments",
          .name = "Moments",
          .parameters = parameters(tallied.items, tallied.weighted, variables, degree, tails),
          .cost = 8.0 + 2 * sums,
          .tally_items = tallied.items,
          .counts = 2,
          .sums = sums,
          .is_reusable = true};
}

Accumulator quantile_accumulator(Tallied tallied, u64 octaves, bool pools, bool keeps_bands) {
  const u64 bins = tallied.items * outputs::quantile_bins(octaves);
  const u64 width = tallied.weighted ? u64{outputs::mass_words} : 1;
  const std::string_view pooled_mass = keeps_bands ? "pooled_and_bands" : "pooled";
  const std::string mass =
      fmt::format("outputs::BinMass::{}", pools ? pooled_mass : "by_replicate");
  Accumulator accumulator{.header = "quantile",
                          .name = "Quantiles",
                          .parameters = parameters(tallied.items, tallied.weighted, octaves, mass),
                          .cost = 60,
                          .tally_items = tallied.items,
                          .counts = 2,
                          .pooled = {{Segment::Kind::greatest, 2 * bins}},
                          .is_sparse = true,
                          .is_reusable = true};
  (pools ? accumulator.pooled : accumulator.own).push_back({Segment::Kind::numbers, bins, width});
  if (pools && keeps_bands) {
    accumulator.own.push_back(
        {Segment::Kind::numbers, tallied.items * outputs::quantile_bands(octaves), width});
  }
  return accumulator;
}

Accumulator ranking_accumulator(Tallied tallied, u64 k) {
  return {.header = "ranking",
          .name = "Ranking",
          .parameters = parameters(tallied.items, tallied.weighted, k),
          .tally_items = tallied.items,
          .counts = 2,
          .pooled = {{Segment::Kind::rankings, static_cast<u64>(tallied.items),
                      outputs::ranking_words(k)}}};
}

Accumulator histogram_accumulator(Tallied tallied, const std::vector<AxisBins>& axes,
                                  bool sums_weights) {
  auto slots = static_cast<u64>(tallied.items);
  std::vector<std::string> types(2, "outputs::NoAxis");
  for (std::size_t k = 0; k < axes.size(); ++k) {
    slots *= axes[k].count + 2;
    types[k] = fmt::format("outputs::{}Axis<{}>", axes[k].even ? "Even" : "Uneven", axes[k].count);
  }
  const double cost = 25 * static_cast<double>(axes.size());
  if (sums_weights) {
    return {.header = "histogram",
            .name = "WeightedHistogram",
            .parameters = parameters(tallied.items, tallied.weighted, types[0], types[1]),
            .cost = cost + 200,
            .tally_items = tallied.items,
            .counts = 2,
            .pooled = {{Segment::Kind::numbers, 4 * slots, sum_limbs}}};
  }
  return {.header = "histogram",
          .name = "Histogram",
          .parameters = parameters(tallied.items, types[0], types[1]),
          .cost = cost,
          .tally_items = tallied.items,
          .counts = 1,
          .pooled = {{Segment::Kind::numbers, slots}},
          .shared_counts = slots};
}

Accumulator record_accumulator(i64 items, u64 rows) {
  return {.header = "record",
          .name = "Record",
          .parameters = parameters(items),
          .pooled = {{Segment::Kind::numbers, rows * items}}};
}

}  // namespace tombola
