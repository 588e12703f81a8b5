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

#include "tombola/detail/keyed_permutation.hpp"
#include "tombola/plugin.hpp"

namespace tombola::plugins::latin {

struct State {
  u64 samples;
  u32 replicates;
};

TOMBOLA_INLINE u64 strata_of(const State& state, u32 replicate) {
  return greater<u64>((state.samples + state.replicates - 1 - replicate) / state.replicates, 1);
}

TOMBOLA_INLINE KeyedPermutation order_of(u64 strata, u64 seed, u32 replicate, int dimension) {
  return {strata, seed, (widen(replicate) << 40) | dimension};
}

inline double coordinate(const State& state, Point point, int dimension) {
  const u64 strata = strata_of(state, point.replicate);
  const u64 stratum =
      order_of(strata, point.seed, point.replicate, dimension)(point.index % strata);
  const auto words = RandomWords<u32>(point.seed, coordinate_stream, point.sample).block(dimension);
  const double place = static_cast<double>(stratum) + unit_interval(words.a, words.b);
  return lesser(place / static_cast<double>(strata), largest_below_one);
}

/// The same for all lanes at once, where there are more than `most_packed` strata.
class Walker {
 public:
  TOMBOLA_INLINE Walker(const State& state, const Block& block)
      : strata_(strata_of(state, block.replicate)),
        seed_(block.seed),
        replicate_(block.replicate) {}

  TOMBOLA_INLINE const Walker& next(const Visit& visit) {
    index_ = select(visit.point() < U64(strata_), visit.point(), U64(0));
    sample_ = visit.sample();
    return *this;
  }

  TOMBOLA_INLINE F64 operator[](i64 dimension) const {
    const U64 stratum =
        order_of(strata_, seed_, replicate_, static_cast<int>(dimension)).of_many(index_);
    const auto words = RandomWords<Word>(seed_, coordinate_stream, sample_).block(low32(dimension));
    const F64 place = large_to_double(stratum) + unit_interval(words.a, words.b);
    return lesser(place / F64(static_cast<double>(strata_)), F64(largest_below_one));
  }

 private:
  U64 index_{0};
  U64 sample_{0};
  u64 strata_;
  u64 seed_;
  u32 replicate_;
};

#if defined(TOMBOLA_HOST)
inline State prepare(Setup& setup) {
  if (setup.samples > (1UL << 53)) setup.fail("", "samples may be 2^53 at most");
  if (setup.samples / setup.replicates > most_packed) setup.fast.type = "Walker";
  return {setup.samples, setup.replicates};
}
#endif

}  // namespace tombola::plugins::latin
