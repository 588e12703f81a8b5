// Sobol's coordinates: the XOR of a direction number for each bit of the index's Gray code.
#pragma once

#include "tombola/detail/scalar.hpp"

namespace tombola::digital_net {

/// A replicate's table has a row for each bit of the index and a last for the shift, and a column
/// for each dimension.
inline constexpr u64 table_rows = 65;

struct State {
  const u64* table;
  u64 dimensions;
  u64 start;
  /// Less than 1 by half a unit, if points must be strictly inside (0, 1).
  double one;

  TOMBOLA_INLINE const u64* row(u32 replicate, int bit) const {
    return table + (replicate * table_rows + bit) * dimensions;
  }
};

template <class B> TOMBOLA_INLINE auto to_unit(B fraction, double one) {
  return from_bits((fraction >> 12) | B(0x3ffUL << 52)) - one;
}

TOMBOLA_FUNCTION u64 fraction_at(const State& state, u32 replicate, u64 index, i64 dimension) {
  u64 fraction = state.row(replicate, 64)[dimension];
  for (u64 gray = index ^ (index >> 1); gray != 0; gray &= gray - 1)
    fraction ^= state.row(replicate, lowest_bit(gray))[dimension];
  return fraction;
}

/// What changes in a fraction when its index has just gone up by `step`, a power of two, to `index`:
/// one bit of the Gray code at or above the step's, and the bit below the step's.
TOMBOLA_INLINE u64 change_at(const State& state, u32 replicate, u64 index, u64 step,
                             i64 dimension) {
  const u64 upper =
      state.row(replicate, lowest_bit((index & ~(step - 1)) | (1UL << 63)))[dimension];
  return step == 1 ? upper : upper ^ state.row(replicate, lowest_bit(step) - 1)[dimension];
}

}  // namespace tombola::digital_net
