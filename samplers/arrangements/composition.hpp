/*
tombola: 1
input: composition
summary: Whole numbers that add up to a total, each allowed vector equally likely.
manual: |
  For allocations: 20 units among 5 assets is composition(20, 5). Sampling is exactly uniform below
  2^63 cases, and beyond that uniform to rounding. (total - sum(min) + 1)*parts may be 2^25 at most.
parameters:
  total: the sum
  parts: how many numbers
  min: {type: vector, default: 0, about: "the least of every part, or of each"}
  max: {type: vector, optional: true, about: "the most of every part, or of each; no bound if left out"}
from: bits
has: [prepare, unrank, next]
examples:
  - composition(8, 4)
  - composition(10, 3, min=1, max=[4, 5, 6])
*/
#pragma once

#include "samplers/common/compositions.hpp"

namespace tombola::plugins::composition {

struct State {
  compositions::Space space;
  /// 0 if there are too many to rank. Then `log_ways` has a row for each part: the logarithm of
  /// the ways in which it and the later ones can take each amount.
  u64 cases;
  const double* log_ways;
};

template <int Parts, bool Bounded> struct Parted {
  using Order = compositions::Order<Parts, Bounded>;

  static void draw(const State& state, Random& random, Items<double> x) {
    const compositions::Space& space = state.space;
    if (state.cases != 0) return Order::unrank(space, random.below(state.cases), x);
    i64 left = space.spare;
    for (int k = 0; k < Parts; ++k) {
      const double* const here = state.log_ways + k * (space.spare + 1);
      const double* const later = here + space.spare + 1;
      double u = random.uniform();
      i64 taken = 0;
      for (i64 t = 0; u > 0 && t <= lesser(left, static_cast<i64>(space.room[k])); ++t) {
        if (later[left - t] == -infinity()) continue;
        taken = t;
        u -= exp(later[left - t] - here[left]);
      }
      x[k] = space.low[k] + static_cast<double>(taken);
      left -= taken;
    }
  }
  static TOMBOLA_INLINE void unrank(const State& state, u64 rank, Items<double> x) {
    Order::unrank(state.space, rank, x);
  }
  static TOMBOLA_INLINE Mask next(const State& state, F64* x) {
    return Order::next(state.space, x);
  }
};

#if defined(TOMBOLA_HOST)

inline std::vector<double> bounds_of(Setup& setup, const std::string& name) {
  std::vector<double> bounds(setup.size, HUGE_VAL);
  if (!setup.given(name)) return bounds;
  const Vector given = setup.vector(name);
  if (setup.rank(name) != 0 && (setup.rank(name) != 1 || given.size() != setup.size)) {
    setup.fail(name, name + " must be one number, or one for each of the " +
                         std::to_string(setup.size) + " parts");
  }
  for (i64 k = 0; k < setup.size; ++k) {
    bounds[k] = given[setup.rank(name) == 0 ? 0 : k];
    const bool finite = std::fabs(bounds[k]) <= 1e12 || (name == "max" && bounds[k] > 0);
    if (bounds[k] != std::floor(bounds[k]) || !finite)
      setup.fail(name, name + " must be whole numbers");
  }
  return bounds;
}

inline State prepare(Setup& setup) {
  const u64 total = setup.whole("total", 0, 1UL << 40);
  setup.size = static_cast<i64>(setup.whole("parts", 1, 1 << 16));
  const std::vector<double> low = bounds_of(setup, "min");
  const std::vector<double> high = bounds_of(setup, "max");
  const double least = std::accumulate(low.begin(), low.end(), 0.0);
  const double most = std::accumulate(high.begin(), high.end(), 0.0);
  const auto spare = static_cast<i64>(static_cast<double>(total) - least);
  if (spare < 0 || most < static_cast<double>(total)) {
    setup.fail(spare < 0 ? "min" : "max",
               "no parts add up to " + std::to_string(total) + ", since their " +
                   (spare < 0 ? "min" : "max") + " add up to " +
                   std::to_string(std::lround(spare < 0 ? least : most)) +
                   "; widen the bounds, or change the total");
  }
  if (spare + 1 > compositions::largest_table / setup.size)
    setup.fail("total", "(total - sum(min) + 1)*parts may be 2^25 at most; use coarser units");
  std::vector<double> room;
  for (i64 k = 0; k < setup.size; ++k) {
    if (high[k] < low[k])
      setup.fail("max", "part " + std::to_string(k) + " has a max below its min");
    room.push_back(std::min(high[k] - low[k], static_cast<double>(spare)));
    if (std::ranges::min(low) >= 0)
      setup.fast.bound = std::max(setup.fast.bound, std::lround(low[k] + room[k]) + 1);
  }
  setup.fast.steps_lanes = true;
  setup.fast.type = "Parted" + compositions::order_arguments(low, room, spare);

  const std::vector<std::vector<long double>> ways =
      compositions::count_ways<long double>(room, spare);
  setup.cases = ways[0][spare];
  if (std::isinf(setup.cases))
    setup.fail("total", "there are over 1e4900 compositions, too many to count; use coarser units");
  if (setup.enumerating) setup.fast.leading = compositions::leading_parts(room, spare, setup.cases);
  State state{.space = compositions::make_space(setup, low, room, spare),
              .cases = setup.cases < 0x1p63L ? static_cast<u64>(setup.cases) : 0};
  std::vector<double> log_ways;
  for (std::size_t k = 0; k < ways.size() && state.cases == 0; ++k) {
    for (const long double count : ways[k])
      log_ways.push_back(static_cast<double>(std::log(count)));
  }
  state.log_ways = setup.table(std::move(log_ways));
  return state;
}

#endif

}  // namespace tombola::plugins::composition
