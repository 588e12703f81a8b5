// A short permutation in one word.
#pragma once

#include "tombola/random.hpp"

namespace tombola {

inline constexpr u64 most_packed = 16;

/// A uniformly random permutation of up to 16 items, 4 bits each, for sizes where a walk round
/// 256 cells would be slow.
TOMBOLA_INLINE u64 packed_permutation(int n, Random& random) {
  u64 packed = 0;
  for (int item = 1; item < n; ++item) {
    // Insert the item at a random place, moving the later ones up.
    const int shift = 4 * static_cast<int>(random.below(item + 1));
    const u64 earlier = packed & ((1UL << shift) - 1);
    packed = earlier | (static_cast<u64>(item) << shift) | ((packed ^ earlier) << 4);
  }
  return packed;
}

TOMBOLA_INLINE u64 packed_item(u64 packed, u64 i) { return (packed >> (4 * i)) & 15; }

}  // namespace tombola
