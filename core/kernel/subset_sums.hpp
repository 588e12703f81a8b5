// The sum of the items that a bit mask selects, read three items at a time from a table.
#pragma once

#include "core/kernel/arithmetic.hpp"
#include "core/kernel/subset_rows.hpp"

namespace tombola {

#if !defined(__CUDACC__) && TOMBOLA_PART_WIDTH == 4
using Halves = NativeVector<float, 8>::Type;

TOMBOLA_INLINE Doubles two_pairs(const double* first, const double* second) {
  NativeVector<double, 2>::Type a;
  NativeVector<double, 2>::Type b;
  __builtin_memcpy(&a, first, sizeof(a));
  __builtin_memcpy(&b, second, sizeof(b));
  return __builtin_shufflevector(a, b, 0, 1, 2, 3);
}

/// The low or the high half of two items of a, then of two of b, and so on: one instruction.
template <int High> TOMBOLA_INLINE Halves halves_of(Halves a, Halves b) {
  constexpr int k = High;
  return __builtin_shufflevector(a, b, k, k + 2, k + 8, k + 10, k + 4, k + 6, k + 12, k + 14);
}
#endif

/// Each lane's entry of `row` for the lowest three of its `bits`.
TOMBOLA_INLINE F64 subset_sum(const double* row, Word bits) {
#if defined(__CUDACC__)
  u32 entry = bits & (subset_row - 1);
  // With its range hidden, the row's place becomes the load's offset instead of an instruction.
  asm("" : "+r"(entry));
  return __ldg(row + entry);
#elif TOMBOLA_PART_WIDTH == 8 && defined(__clang__)
  TOMBOLA_BY_PART(F64, __builtin_ia32_permvardf512(part_load(row), LongLongs(bits.part[p])));
#elif TOMBOLA_PART_WIDTH == 8
  TOMBOLA_BY_PART(F64, __builtin_shuffle(part_load(row), bits.part[p]));
#elif TOMBOLA_PART_WIDTH == 4
  // A vector holds half of each of the 8 entries, so the halves are looked up apart and then joined.
  const auto front = Halves(two_pairs(row, row + 4));
  const auto back = Halves(two_pairs(row + 2, row + 6));
  const auto lows = HalfWords(halves_of<0>(front, back));
  const auto highs = HalfWords(halves_of<1>(front, back));
  F64 result;
  TOMBOLA_UNROLL(2)
  for (int p = 0; p < part_count; p += 2) {
    const auto at = HalfWords(halves_of<0>(Halves(bits.part[p]), Halves(bits.part[p + 1])));
    const HalfWords low = __builtin_ia32_permvarsi256(lows, at);
    const HalfWords high = __builtin_ia32_permvarsi256(highs, at);
    result.part[p] = Doubles(__builtin_shufflevector(low, high, 0, 8, 1, 9, 4, 12, 5, 13));
    result.part[p + 1] = Doubles(__builtin_shufflevector(low, high, 2, 10, 3, 11, 6, 14, 7, 15));
  }
  return result;
#else
  return look_up(row, bits & Word(subset_row - 1));
#endif
}

/// `word(w)` gives word w of a mask of `Size` bits.
template <int Size, class F> TOMBOLA_INLINE F64 sum_of_subset(const double* table, F word) {
  // In two alternating parts, so that each step need not wait for the last. Adding to -0 is free.
  F64 sums[2] = {F64(-0.0), F64(-0.0)};
  const auto add_word = [&](int w, int bits) __attribute__((always_inline)) {
    const Word mask = word(w);
    const double* const rows = table + w * (subset_rows_per_word * subset_row);
    TOMBOLA_UNROLL_BY(11, 11)
    for (int k = 0; k * subset_bits < bits; ++k)
      sums[k % 2] += subset_sum(rows + k * subset_row, mask >> (k * subset_bits));
  };
  constexpr int whole_words = Size / 32;
  if constexpr (whole_words <= 4) {
    TOMBOLA_UNROLL_BY(4, 4)
    for (int w = 0; w < whole_words; ++w) add_word(w, 32);
  } else {
    TOMBOLA_UNROLL(1)
    for (int w = 0; w < whole_words; ++w) add_word(w, 32);
  }
  if constexpr (Size % 32 != 0) add_word(whole_words, Size % 32);
  return sums[0] + sums[1];
}

}  // namespace tombola
