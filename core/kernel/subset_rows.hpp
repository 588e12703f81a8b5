// The layout of a table of partial sums, from which a kernel adds up the items that a mask selects.
#pragma once

#include "tombola/detail/scalar.hpp"

namespace tombola {

/// Each three bits of a mask's 32-bit word have a row of 8 sums, one for each of their values.
inline constexpr int subset_bits = 3;
inline constexpr int subset_row = 1 << subset_bits;
inline constexpr int subset_rows_per_word = (32 + subset_bits - 1) / subset_bits;

/// The row that a bit of the mask belongs to, and the entry in which that bit alone is set.
struct SubsetPlace {
  i64 row;
  int entry;
};
TOMBOLA_INLINE constexpr SubsetPlace subset_place(i64 bit) {
  return {bit / 32 * subset_rows_per_word + bit % 32 / subset_bits, 1 << (bit % 32 % subset_bits)};
}

}  // namespace tombola
