// Permutations and compositions by their rank in lexicographic order, for the host and for kernels.
#pragma once

#include "tombola/detail/scalar.hpp"

namespace tombola {

/// Writes permutation `rank` of 0 to n - 1. A rank is taken modulo n!.
template <class T> TOMBOLA_FUNCTION void unrank_permutation(u64 rank, u32 n, T* items) {
  // The rank's digits in the factorial base say how many later items are less than each.
  for (u32 length = 1; length <= n; rank /= length++) {
    const u32 digit = low32(rank % length);
    items[n - length] = digit;
    for (u32 i = n - length + 1; i < n; ++i)
      items[i] += static_cast<u32>(items[i]) >= digit ? 1 : 0;
  }
}

/// The ways to write `total` as `parts` whole numbers; 0 if there are no parts, or 2^64 ways or more.
TOMBOLA_FUNCTION u64 count_compositions(u32 total, u32 parts) {
  if (parts == 0) return 0;
  const u64 few = lesser(total, parts - 1);
  const u64 many = greater(total, parts - 1);
  u64 ways = 1;
  for (u64 k = 1; k <= few; ++k) {
    // ways * (many + k) / k, which is whole, without overflowing on the way.
    const u64 most = ways / k * (many + k);
    if (multiply_high(ways / k, many + k) != 0) return 0;
    ways = most + ways % k * (many + k) / k;
    if (ways < most) return 0;
  }
  return ways;
}

/// Writes composition `rank`, which must be below their count.
template <class T>
TOMBOLA_FUNCTION void unrank_composition(u64 rank, u32 total, u32 parts, T* items) {
  // Counted from the end, the compositions that leave at most r for the later parts come first.
  u64 from_end = count_compositions(total, parts) - 1 - rank;
  for (u32 k = 0; k + 1 < parts; ++k) {
    u32 left = 0;
    for (u32 most = total; left < most;) {
      const u32 middle = left + (most - left) / 2;
      if (from_end < count_compositions(middle, parts - k)) {
        most = middle;
      } else {
        left = middle + 1;
      }
    }
    if (left > 0) from_end -= count_compositions(left - 1, parts - k);
    items[k] = total - left;
    total = left;
  }
  items[parts - 1] = total;
}

/// Steps to the next composition; false, with nothing changed, at the last.
template <class T> TOMBOLA_FUNCTION bool next_composition(u32 parts, T* items) {
  u32 last = parts - 1;
  while (last > 0 && items[last] == 0) --last;
  if (last == 0) return false;
  const auto rest = items[last] - 1;
  items[last] = 0;
  items[last - 1] += 1;
  items[parts - 1] = rest;
  return true;
}

}  // namespace tombola
