/*
tombola: 1
sampler: sobol
summary: Sobol's quasi-random points.
manual: |
  Joe and Kuo's direction numbers (2008), in Gray-code order, for up to 3,667 dimensions, and
  2^20 over all replicates. Scrambling is Matousek's random linear matrix and a digital shift. The
  points are most even when each replicate is a power of two long.
parameters:
  scramble: {default: true, about: whether to scramble the bits}
  start: {default: 0, about: the index of the first point}
points: scrambled
scrambled_if: scramble
traits: [powers_of_two]
has: [prepare]
examples:
  - sobol
  - sobol(scramble=false, start=1)
*/
#pragma once

#include "tombola/detail/digital_net.hpp"
#include "tombola/plugin.hpp"

#if defined(TOMBOLA_HOST)
#include "tombola/detail/joe_kuo.hpp"
#endif

namespace tombola::plugins::sobol {

using namespace digital_net;

inline double coordinate(const State& state, Point point, int dimension) {
  return to_unit(fraction_at(state, point.replicate, state.start + point.index, dimension),
                 state.one);
}

/// Every lane moves on by a group of points. On a CPU that must change them all alike, so the first
/// point is a multiple of the group.
template <int Dimensions> class Walker {
 public:
  TOMBOLA_INLINE Walker(const State& state, const Block& block)
      : state_(&state),
        index_(state.start + block.first_point + thread_in_group()),
        replicate_(block.replicate) {
    for (int d = 0; d < Dimensions; ++d) {
      fractions_[d] = from_lanes<u64>(
          [&](int lane) { return fraction_at(state, replicate_, index_ + lane, d); });
    }
  }

  struct Coordinates {
    const U64* fractions;
    double one;

    TOMBOLA_INLINE F64 operator[](i64 dimension) const {
      return to_unit(fractions[dimension], one);
    }
  };

  TOMBOLA_INLINE Coordinates next(const Visit& /*visit*/) {
    if (started_) {
      index_ += group_size;
      const State state = *state_;
      TOMBOLA_UNROLL(16)
      for (int d = 0; d < Dimensions; ++d)
        fractions_[d] ^= U64(change_at(state, replicate_, index_, group_size, d));
    }
    started_ = true;
    return {fractions_, state_->one};
  }

 private:
  const State* state_;
  u64 index_;
  u32 replicate_;
  bool started_ = false;
  U64 fractions_[Dimensions];
};

#if defined(TOMBOLA_HOST)

inline State prepare(Setup& setup) {
  const auto dimensions = static_cast<u64>(setup.dimensions);
  if (dimensions > JoeKuo::max_dimension || dimensions * setup.replicates > (1 << 20)) {
    setup.fail("", "the inputs take " + std::to_string(dimensions) +
                       " dimensions; the limit is 3,667, or 2^20 over all replicates");
  }
  const bool scrambled = setup.whole("scramble", 0, 1) == 1;
  const u64 start = setup.whole("start");
  if (start % cpu_lanes == 0) setup.fast.type = "Walker<" + std::to_string(dimensions) + ">";
  return {setup.table(make_table(dimensions, setup.replicates, scrambled, setup.seed)), dimensions,
          start, scrambled ? largest_below_one : 1};
}

#endif

}  // namespace tombola::plugins::sobol
