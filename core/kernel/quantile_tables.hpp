// Reading an inverse CDF from a table. A row covers one piece of the nearer tail's probability p,
// and the exponent and the leading `Bits` bits of p say which. So pieces are narrow where the tail is
// steep, and finding one takes a shift. The last row, and any that is not accurate, holds NaN.
#pragma once

#include "core/kernel/rows.hpp"

namespace tombola::quantile_tables {

/// A table reaches down to p = 2^-17.
inline constexpr int octaves = 16;
inline constexpr int normal_bits = 6;
inline constexpr int normal_terms = 4;
inline constexpr int smooth_bits = 4;
inline constexpr int smooth_terms = 8;

/// Counts outwards from p = 1/2, and stops at the row of NaN.
template <int Bits> TOMBOLA_INLINE U64 piece_of(F64 p) {
#if defined(__CUDACC__)
  return lesser((0x3fdfffffU - __double2hiint(p)) >> (20 - Bits), u32{octaves << Bits});
#else
  const U64 piece = (U64(bits_of(0.5) - 1) - bits_of(p)) >> (52 - Bits);
  return lesser(piece, U64(octaves << Bits));
#endif
}

/// Each piece has a row for the upper tail, and then one for the lower.
template <int Bits> TOMBOLA_INLINE U64 row_of(F64 u, F64 p) {
  return (piece_of<Bits>(p) << 1) + (bits_of(u - 0.5) >> 63);
}

template <int Terms> TOMBOLA_INLINE F64 row_polynomial(auto table, U64 row, F64 x) {
  const TableRow<Terms> c = look_up_row<Terms>(table, row);
  F64 sum = c.item(Terms - 1);
  TOMBOLA_UNROLL(8)
  for (int k = Terms - 2; k >= 0; --k) sum = fma(sum, x, c.item(k));
  return sum;
}

/// norminv(u) is (u - 1/2) times a cubic in p, so one row serves both tails.
TOMBOLA_INLINE F64 normal(auto table, F64 u) {
  const F64 p = lesser(u, 1.0 - u);
  const F64 z = (u - 0.5) * row_polynomial<normal_terms>(table, piece_of<normal_bits>(p), p);
  return recompute_where(is_nan(z), z, [](double v) { return norminv(v); }, u);
}

/// The polynomial starts at the end of its piece that is nearer to 1/2, so a median of 0 keeps its
/// relative accuracy. `first` is the row at which this distribution's table starts.
template <class F, class... X>
TOMBOLA_INLINE F64 smooth(auto table, F64 first, F exact, F64 u, X... arguments) {
  const F64 p = lesser(u, 1.0 - u);
  const F64 start = from_bits((bits_of(p) | U64(~0UL >> (12 + smooth_bits))) + U64(1));
  const F64 x = row_polynomial<smooth_terms>(
      table, row_of<smooth_bits>(u, p) + small_to_bits(first), start - p);
  return recompute_where(is_nan(x), x, exact, u, arguments...);
}

/// A row holds a count, and the probability above which the count is one more.
template <int Bits, class F, class... X>
TOMBOLA_INLINE F64 stepped(auto table, F exact, F64 u, X... arguments) {
  const TableRow<2> row = look_up_row<2>(table, row_of<Bits>(u, lesser(u, 1.0 - u)));
  const F64 x = add_where(row.item(0), known(u > row.item(1)), F64(1.0));
  return recompute_where(is_nan(x), x, exact, u, arguments...);
}

}  // namespace tombola::quantile_tables
