// Halton's coordinates: an index's digits, permuted, and mirrored about the point.
//
// An index is cut into groups of digits, each of which adds a term that a table can hold. The
// lowest group's term changes with every point, and the sum of the others only when that wraps.
#pragma once

#include "tombola/detail/feistel.hpp"

namespace tombola::radical_inverse {

/// A lowest group has at least this many values, which is more than a CPU's lanes or a warp.
inline constexpr u32 least_low_size = 41;

struct Dimension {
  u32 base;
  /// How many values the lowest group of digits has, and each other group.
  u32 low_size;
  u32 upper_size;
  /// Places in a replicate's part of the table, or -1 where terms are computed as needed.
  /// `rests` has, for each upper group, the sum of its and all later terms when their digits are 0.
  i64 low_terms;
  i64 upper_terms;
  i64 rests;
};

struct State {
  const Dimension* dimensions;
  const double* table;
  u64 replicate_size;
  u64 start;
  u64 seed;
  bool scramble;
  /// Whether no term need be computed.
  bool tabled;
};

/// A table of the lowest group repeats its first terms at its end, so that lanes can read past it.
inline constexpr u32 overhang = cpu_lanes;

TOMBOLA_FUNCTION KeyedPermutation digit_permutation(const State& state, u32 base, u32 replicate,
                                                    int dimension, int position) {
  return {base, state.seed,
          (widen(replicate) << 40) | (static_cast<u64>(dimension) << 8) | position};
}

/// The term of group `level`, whose digits are those of `value`.
#if defined(__NVCC__)
#pragma nv_exec_check_disable  // The host makes its tables with a `permute` of its own.
#endif
template <class Permute>
TOMBOLA_FUNCTION double term(const Dimension& d, int level, u32 value, Permute permute) {
  int position = 0;
  double scale = 1;
  for (int earlier = 0; earlier < level; ++earlier) {
    for (u32 size = earlier == 0 ? d.low_size : d.upper_size; size > 1; size /= d.base) ++position;
    scale *= earlier == 0 ? d.low_size : d.upper_size;
  }
  const u32 size = level == 0 ? d.low_size : d.upper_size;
  u32 mirrored = 0;
  for (u32 left = size; left > 1; left /= d.base, value /= d.base) {
    mirrored = mirrored * d.base + permute(position++, value % d.base);
  }
  return mirrored / (scale * size);
}

TOMBOLA_OUTLINE double computed_term(const State& state, u32 replicate, int dimension, int level,
                                     u32 value) {
  const Dimension& d = state.dimensions[dimension];
  return term(d, level, value, [&](int position, u32 digit) {
    return state.scramble
               ? low32(digit_permutation(state, d.base, replicate, dimension, position)(digit))
               : digit;
  });
}

TOMBOLA_INLINE double low_term(const State& state, u32 replicate, int dimension, u32 low) {
  const i64 place = state.dimensions[dimension].low_terms;
  return place < 0 ? computed_term(state, replicate, dimension, 0, low)
                   : state.table[replicate * state.replicate_size + place + low];
}

/// The sum of the other terms, for the index's digits above the lowest group.
/// With `Tabled` the terms are all in tables, which spares a GPU the registers to compute them.
template <bool Tabled = false>
TOMBOLA_OUTLINE double high_term(const State& state, u32 replicate, int dimension, u64 high) {
  const Dimension& d = state.dimensions[dimension];
  const double* const table = state.table + replicate * state.replicate_size;
  double sum = 0;
  int level = 0;
  for (; high != 0; ++level) {
    const u64 rest = (high >> 32) == 0 ? low32(high) / d.upper_size : high / d.upper_size;
    const u32 value = low32(high - rest * d.upper_size);
    sum += !Tabled && d.upper_terms < 0
               ? computed_term(state, replicate, dimension, level + 1, value)
               : table[d.upper_terms + i64{level} * d.upper_size + value];
    high = rest;
  }
  return lesser(sum + table[d.rests + level], table[d.rests - 1]);
}

TOMBOLA_FUNCTION double coordinate_at(const State& state, u32 replicate, u64 index, int dimension) {
  const u32 size = state.dimensions[dimension].low_size;
  return low_term(state, replicate, dimension, low32(index % size)) +
         high_term(state, replicate, dimension, index / size);
}

}  // namespace tombola::radical_inverse
