// What Halton's walkers read, beyond the tables of radical_inverse.hpp.
#pragma once

#include "tombola/detail/radical_inverse.hpp"
#include "tombola/plugin.hpp"

namespace tombola::radical_walk {

using namespace radical_inverse;

struct State {
  radical_inverse::State points;
  /// For each replicate and dimension, how the lowest digit is scrambled. It is listed only for
  /// `Walker`, which would take longer to derive it than to apply it.
  const KeyedPermutation* lowest_digits;
};

/// The lowest terms of a dimension whose table has been left out. `listed` is its `lowest_digits`.
TOMBOLA_INLINE F64 computed_lows(const State& state, u32 replicate, int dimension,
                                 const KeyedPermutation& listed, U64 low) {
  const Dimension& d = state.points.dimensions[dimension];
  if (d.low_size != d.base) {
    return from_lanes<double>([&](int lane) {
      return computed_term(state.points, replicate, dimension, 0, low32(lane_of(low, lane)));
    });
  }
  return small_to_double(state.points.scramble ? listed.of_many(low) : low) / F64(d.base);
}

}  // namespace tombola::radical_walk
