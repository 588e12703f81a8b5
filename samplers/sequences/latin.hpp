/*
tombola: 1
sampler: latin
summary: A Latin hypercube in each replicate.
manual: |
  Each dimension is cut into as many strata as the replicate has points, and each stratum gets one
  point, at a random place in it. Keyed permutations order the strata, so nothing is stored. The
  strata depend on `samples`, so a run can neither stop early nor be extended.
points: scrambled
traits: [fixed_length]
has: [prepare]
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::latin {

struct State {
  u64 samples;
  u32 replicates;
};

inline double coordinate(const State& state, Point point, int dimension) {
  const u64 strata =
      greater<u64>((state.samples + state.replicates - 1 - point.replicate) / state.replicates, 1);
  const KeyedPermutation order(strata, point.seed, (widen(point.replicate) << 40) | dimension);
  const auto words = RandomWords<u32>(point.seed, coordinate_stream, point.sample).block(dimension);
  const double place =
      static_cast<double>(order(point.index % strata)) + unit_interval(words.a, words.b);
  return lesser(place / static_cast<double>(strata), largest_below_one);
}

#if defined(TOMBOLA_HOST)
inline State prepare(Setup& setup) {
  if (setup.samples > (1UL << 53)) setup.fail("", "samples may be 2^53 at most");
  return {setup.samples, setup.replicates};
}
#endif

}  // namespace tombola::plugins::latin
