// Each lane's own row of a table that all share.
#pragma once

#include "core/kernel/arithmetic.hpp"

namespace tombola {

template <int Columns> struct TableRow {
  F64 items[Columns];

  TOMBOLA_INLINE F64 item(int k) const { return items[k]; }
};

#if defined(__CUDACC__)

template <int Columns> TOMBOLA_INLINE TableRow<Columns> look_up_row(const double* table, U64 row) {
  TableRow<Columns> result;
  const double* const first = table + low32(row) * Columns;
  TOMBOLA_UNROLL(8)
  for (int k = 0; k < Columns; ++k) {
    if constexpr (Columns % 2 == 0) {
      const double2 both = reinterpret_cast<const double2*>(first)[k / 2];
      result.items[k] = k % 2 == 0 ? both.x : both.y;
    } else {
      result.items[k] = first[k];
    }
  }
  return result;
}

#else

/// A vector's items, read back from memory. The compiler would rather take the vector apart by
/// shuffles, which compete with the arithmetic.
class Spilled {
 public:
  TOMBOLA_INLINE explicit Spilled(Part<u64> x) {
    __builtin_memcpy(items_, &x, sizeof(x));
    asm("" : "+m"(items_));
  }
  TOMBOLA_INLINE u64 operator[](int i) const { return items_[i]; }

 private:
  alignas(sizeof(Part<u64>)) u64 items_[part_width];
};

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

template <int Count> TOMBOLA_INLINE auto load_doubles(const double* first) {
  typename NativeVector<double, Count>::Type items;
  __builtin_memcpy(&items, first, sizeof(items));
  return items;
}

/// Items at[i] and the one after it, in turn, for every other i from `first`.
TOMBOLA_INLINE Doubles part_pairs(const double* table, const auto& at, int first) {
  const auto pair = [&](int i) __attribute__((always_inline)) {
    return load_doubles<2>(table + at[first + i]);
  };
#if TOMBOLA_PART_WIDTH == 8
  return __builtin_shufflevector(__builtin_shufflevector(pair(0), pair(2), 0, 1, 2, 3),
                                 __builtin_shufflevector(pair(4), pair(6), 0, 1, 2, 3), 0, 1, 2, 3,
                                 4, 5, 6, 7);
#elif TOMBOLA_PART_WIDTH == 4 && !defined(__clang__)
  return __builtin_ia32_vinsertf128_pd256(__builtin_ia32_pd256_pd(pair(0)), pair(2), 1);
#elif TOMBOLA_PART_WIDTH == 4
  return __builtin_shufflevector(pair(0), pair(2), 0, 1, 2, 3);
#else
  return pair(0);
#endif
}

/// Two columns of part p, from one load for each lane.
TOMBOLA_INLINE void part_pair(const double* table, const auto& at, int p, F64* columns) {
  const Doubles even = part_pairs(table, at, 0);
  const Doubles odd = part_pairs(table, at, 1);
  columns[0].part[p] = part_interleave<0>(even, odd);
  columns[1].part[p] = part_interleave<1>(even, odd);
}

/// The same for four columns.
TOMBOLA_INLINE void part_quads(const double* table, const Spilled& at, int p, F64* columns) {
#if TOMBOLA_PART_WIDTH == 8
  const auto rows = [&](int i) __attribute__((always_inline)) {
#if defined(__clang__)
    return __builtin_shufflevector(load_doubles<4>(table + at[i]),
                                   load_doubles<4>(table + at[i + 2]), 0, 1, 2, 3, 4, 5, 6, 7);
#else
    const Doubles low = __builtin_ia32_pd512_256pd(load_doubles<4>(table + at[i]));
    return __builtin_ia32_insertf64x4_mask(low, load_doubles<4>(table + at[i + 2]), 1, low, 255);
#endif
  };
  const Doubles halves[] = {rows(0), rows(1), rows(4), rows(5)};
  const auto spread = [&](int k, Doubles a, Doubles b) __attribute__((always_inline)) {
    columns[k].part[p] = __builtin_shufflevector(a, b, 0, 1, 4, 5, 8, 9, 12, 13);
    columns[k + 2].part[p] = __builtin_shufflevector(a, b, 2, 3, 6, 7, 10, 11, 14, 15);
  };
  spread(0, part_interleave<0>(halves[0], halves[1]), part_interleave<0>(halves[2], halves[3]));
  spread(1, part_interleave<1>(halves[0], halves[1]), part_interleave<1>(halves[2], halves[3]));
#else
  part_pair(table, at, p, columns);
  part_pair(table + 2, at, p, columns + 2);
#endif
}

template <int Columns> TOMBOLA_INLINE TableRow<Columns> look_up_row(const double* table, U64 row) {
  TableRow<Columns> result;
  const U64 start = row * U64(Columns);
  // For one pair, waiting for the indices to pass through memory costs more than it saves.
  TOMBOLA_UNROLL(8)
  for (int p = 0; p < part_count && Columns / 2 == 1; ++p)
    part_pair(table, start.part[p], p, result.items);
  TOMBOLA_UNROLL(8)
  for (int p = 0; p < part_count && Columns >= 4; ++p) {
    const Spilled at(start.part[p]);
    TOMBOLA_UNROLL(2)
    for (int k = 0; k + 4 <= Columns; k += 4) part_quads(table + k, at, p, result.items + k);
    if constexpr (Columns % 4 >= 2)
      part_pair(table + Columns / 4 * 4, at, p, result.items + Columns / 4 * 4);
  }
  if constexpr (Columns % 2 != 0) result.items[Columns - 1] = look_up(table + Columns - 1, start);
  return result;
}

#endif

}  // namespace tombola
