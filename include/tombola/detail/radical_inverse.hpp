// Halton's coordinates: an index's digits, permuted, and mirrored about the point.
//
// An index is cut into groups of digits, each of which adds a term that a table can hold. The
// lowest group's term changes with every point, and the sum of the others only when that wraps.
#pragma once

#include "tombola/detail/keyed_permutation.hpp"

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

/// The sum of the other terms, for consecutive values of the index's digits above the lowest group.
/// With `Tabled` the terms are all in tables, which spares a GPU the registers to compute them.
template <bool Tabled = false> class HighTerms {
 public:
  HighTerms() = default;
  TOMBOLA_INLINE HighTerms(const State& state, u32 replicate, int dimension, u64 high)
      : state_(&state),
        own_(state.dimensions + dimension),
        table_(state.table + replicate * state.replicate_size),
        replicate_(replicate),
        dimension_(dimension),
        rest_(high) {
    value_ = take_group(rest_);
    sum_rest();
  }

  TOMBOLA_INLINE double get() const {
    return lesser(upper_term(0, value_) + rest_sum_, table_[own_->rests - 1]);
  }
  TOMBOLA_INLINE void advance() {
    if (++value_ < own_->upper_size) return;
    value_ = 0;
    ++rest_;
    sum_rest();
  }

 private:
  TOMBOLA_INLINE u32 take_group(u64& digits) const {
    const u64 all = digits;
    digits = (all >> 32) == 0 ? low32(all) / own_->upper_size : all / own_->upper_size;
    return low32(all - digits * own_->upper_size);
  }
  TOMBOLA_INLINE double upper_term(int level, u32 value) const {
    return !Tabled && own_->upper_terms < 0
               ? computed_term(*state_, replicate_, dimension_, level + 1, value)
               : table_[own_->upper_terms + i64{level} * own_->upper_size + value];
  }
  TOMBOLA_INLINE void sum_rest() {
    double sum = 0;
    int level = 1;
    for (u64 digits = rest_; digits != 0; ++level) sum += upper_term(level, take_group(digits));
    rest_sum_ = sum + table_[own_->rests + level];
  }

  const State* state_;
  const Dimension* own_;
  const double* table_;
  u32 replicate_;
  int dimension_;
  /// The first upper group, the digits above it, and the sum of their terms.
  u32 value_;
  u64 rest_;
  double rest_sum_;
};

template <bool Tabled = false>
TOMBOLA_OUTLINE double high_term(const State& state, u32 replicate, int dimension, u64 high) {
  return HighTerms<Tabled>(state, replicate, dimension, high).get();
}

TOMBOLA_FUNCTION double coordinate_at(const State& state, u32 replicate, u64 index, int dimension) {
  const u32 size = state.dimensions[dimension].low_size;
  return low_term(state, replicate, dimension, low32(index % size)) +
         high_term(state, replicate, dimension, index / size);
}

}  // namespace tombola::radical_inverse
