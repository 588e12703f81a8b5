// A keyed permutation of 0..n-1 that is never stored.
//
// It is a Feistel network on rows x 2^k cells, whose halves are added and not XORed, so that the
// grid can fit n closely (Black and Rogaway 2002). What lands beyond n goes round again. Small
// grids give visibly biased permutations, so there are at least 256 cells, with more rounds while
// the halves are short. A last keyed swap of 0 and 1 makes odd and even equally likely.
#pragma once

#include "tombola/random.hpp"

namespace tombola {

struct FeistelGrid {
  u64 size;
  u32 rows;
  int column_bits;
  int rounds;
};

inline constexpr int most_feistel_rounds = 12;
/// A key has a word for each round, and one for the swap.
inline constexpr int feistel_key_words = most_feistel_rounds + 1;

/// For n from 1 to 2^53.
TOMBOLA_INLINE constexpr FeistelGrid feistel_grid(u64 n) {
  const u64 cells = n < 256 ? 256 : n;
  int bits = 4;
  while ((cells >> (2 * bits + 2)) != 0) ++bits;
  const int rounds = bits < 8 ? most_feistel_rounds : 6;
  return {n, static_cast<u32>(((cells - 1) >> bits) + 1), bits, rounds};
}

/// The upper bits of the result depend on every bit of half + key.
template <class W> TOMBOLA_INLINE W feistel_hash(W half, W key) {
  const auto product = multiply_words(half + key, W(0xd2511f53U));
  return multiply_words(product.high ^ product.low, W(0x9e3779b1U)).low;
}

/// Where the permutation sends `x`. `key(k)` gives word k of the key.
template <class B, class Key> TOMBOLA_INLINE B feistel(const FeistelGrid& grid, Key key, B x) {
  using W = decltype(low32(x));
  const W rows(grid.rows);
  const W column_mask((1U << grid.column_bits) - 1);
  const auto permute = [&](B cell) __attribute__((always_inline)) {
    W row = low32(cell >> grid.column_bits);
    W column = low32(cell) & column_mask;
    TOMBOLA_UNROLL(6)
    for (int round = 0; round < most_feistel_rounds; round += 2) {
      if (round >= grid.rounds) break;
      row += multiply_words(feistel_hash(column, key(round)), rows).high;
      row = select(row < rows, row, row - rows);
      column += feistel_hash(row, key(round + 1)) >> (32 - grid.column_bits);
      column &= column_mask;
    }
    return (widen(row) << grid.column_bits) | widen(column);
  };
  const B size(grid.size);
  x = permute(x);
  while (any(x >= size)) x = select(x >= size, permute(x), x);
  const B swap = widen(key(most_feistel_rounds) & W(grid.size > 1 ? 1 : 0));
  return select(x < B(2), x ^ swap, x);
}

/// What the permutation sends to `x`.
template <class Key> TOMBOLA_INLINE u64 inverse_feistel(const FeistelGrid& grid, Key key, u64 x) {
  if (x < 2 && grid.size > 1) x ^= key(most_feistel_rounds) & 1;
  const u32 column_mask = (1U << grid.column_bits) - 1;
  do {
    u32 row = low32(x >> grid.column_bits);
    u32 column = low32(x) & column_mask;
    TOMBOLA_UNROLL(6)
    for (int round = most_feistel_rounds - 2; round >= 0; round -= 2) {
      if (round >= grid.rounds) continue;
      column -= feistel_hash(row, key(round + 1)) >> (32 - grid.column_bits);
      column &= column_mask;
      const u32 added = multiply_words(feistel_hash(column, key(round)), grid.rows).high;
      row = row < added ? row + grid.rows - added : row - added;
    }
    x = (widen(row) << grid.column_bits) | column;
  } while (x >= grid.size);
  return x;
}

}  // namespace tombola
