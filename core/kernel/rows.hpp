// Each lane's own row of a table that all share.
#pragma once

#include "core/kernel/arithmetic.hpp"

namespace tombola {

template <int Columns> struct TableRow {
  F64 items[Columns];

  TOMBOLA_INLINE F64 item(int k) const { return items[k]; }
};

#if defined(__CUDACC__)

__device__ __forceinline__ void look_up_pair(const double* table, U64 at, F64* pair) {
  const double2 both = __ldg(reinterpret_cast<const double2*>(table + at));
  pair[0] = both.x;
  pair[1] = both.y;
}

#else

/// Item `Which` of each pair of a and of b, in turn.
template <int Which> TOMBOLA_INLINE Doubles part_interleave(Doubles a, Doubles b) {
  constexpr int k = Which;
#if TOMBOLA_PART_WIDTH == 8
  return __builtin_shufflevector(a, b, k, k + 8, k + 2, k + 10, k + 4, k + 12, k + 6, k + 14);
#elif TOMBOLA_PART_WIDTH == 4
  return __builtin_shufflevector(a, b, k, k + 4, k + 2, k + 6);
#else
  return __builtin_shufflevector(a, b, k, k + 2);
#endif
}

/// Items at[i] and the one after it, in turn, for every other i from `first`.
TOMBOLA_INLINE Doubles part_pairs(const double* table, Part<u64> at, int first) {
  const auto pair = [&](int i) __attribute__((always_inline)) {
    NativeVector<double, 2>::Type both;
    __builtin_memcpy(&both, table + at[first + i], sizeof(both));
    return both;
  };
#if TOMBOLA_PART_WIDTH == 8
  return __builtin_shufflevector(__builtin_shufflevector(pair(0), pair(2), 0, 1, 2, 3),
                                 __builtin_shufflevector(pair(4), pair(6), 0, 1, 2, 3), 0, 1, 2, 3,
                                 4, 5, 6, 7);
#elif TOMBOLA_PART_WIDTH == 4
  return __builtin_shufflevector(pair(0), pair(2), 0, 1, 2, 3);
#else
  return pair(0);
#endif
}

TOMBOLA_INLINE void look_up_pair(const double* table, U64 at, F64* pair) {
  TOMBOLA_UNROLL(8)
  for (int p = 0; p < part_count; ++p) {
    const Doubles even = part_pairs(table, at.part[p], 0);
    const Doubles odd = part_pairs(table, at.part[p], 1);
    pair[0].part[p] = part_interleave<0>(even, odd);
    pair[1].part[p] = part_interleave<1>(even, odd);
  }
}

#endif

/// Two items come in one load, where the rows hold whole pairs.
template <int Columns> TOMBOLA_INLINE TableRow<Columns> look_up_row(const double* table, U64 row) {
  TableRow<Columns> result;
  const U64 start = row * U64(Columns);
  TOMBOLA_UNROLL(8)
  for (int k = 0; k < Columns; k += 2 - Columns % 2) {
    if constexpr (Columns % 2 == 0) look_up_pair(table + k, start, result.items + k);
    if constexpr (Columns % 2 != 0) result.items[k] = look_up(table + k, start);
  }
  return result;
}

}  // namespace tombola
