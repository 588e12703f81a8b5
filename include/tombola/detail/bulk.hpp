// What the bulk calls on the host and on a device share.
#pragma once

#include "tombola/detail/require.hpp"
#include "tombola/random.hpp"
#include "tombola/ranking.hpp"

namespace tombola::bulk {

/// A long shuffle's Philox streams. Each depth of its buckets takes the next from `bucket_streams`.
inline constexpr u32 leaf_stream = first_input_stream + 1;
inline constexpr u32 mending_stream = first_input_stream + 2;
inline constexpr u32 bucket_streams = first_input_stream + 3;

/// A long shuffle sends each item to a random bucket, keeping their order, until a bucket is small
/// enough to be shuffled in fast memory (Rao 1961; Sandelius 1962). Tests make all this smaller, so
/// that a few items go through every step.
struct ShuffleSizes {
  /// The most that a leaf is to hold on average, and the most that it can hold.
  u64 leaf_mean;
  u64 leaf_capacity;
  /// Of a bucket's number in one pass.
  int pass_bits = 8;
  /// On a device, the bits of each item's word that are used to order a leaf.
  u32 key_mask = ~0U;

  /// Of a leaf's number.
  int bits_for(u64 count) const {
    int bits = 0;
    while ((count >> bits) > leaf_mean) ++bits;
    return bits;
  }
  int passes_for(int bits) const { return (bits + pass_bits - 1) / pass_bits; }
  /// The next pass's share of `bits`.
  int first_bits(int bits) const { return (bits - 1) / passes_for(bits) + 1; }
};

/// Row `number` of many permutations: the identity, as Random::shuffle would order it.
template <class T> TOMBOLA_INLINE void write_permutation(u64 seed, u64 number, u32 n, T* row) {
  RandomWords<u32> random(seed, first_input_stream, number);
  row[0] = 0;
  rising_draws(random, n, [&](u32 i, u32 j) __attribute__((always_inline)) {
    row[i] = row[j];
    row[j] = static_cast<T>(i);
  });
}

/// A run of compositions is unranked once, and then stepped.
inline constexpr u64 composition_run = 64;

TOMBOLA_FUNCTION void write_compositions(u32 total, u32 parts, u64 first, u64 count, u32* rows) {
  unrank_composition(first, total, parts, rows);
  for (u32* row = rows + parts; row < rows + count * parts; row += parts) {
    for (u32 k = 0; k < parts; ++k) row[k] = (row - parts)[k];
    next_composition(parts, row);
  }
}

inline void check_compositions(u32 total, u32 parts, u64 first, u64 count) {
  const u64 all = count_compositions(total, parts);
  require_argument(all != 0, "compositions need one part or more, and must be fewer than 2^64");
  require_argument(first <= all && count <= all - first, "there are not so many compositions");
}

/// A coordinate in the precision that is asked for, still below 1.
template <class T> TOMBOLA_INLINE T narrowed(double u) {
  static_assert(same_type<T, double> || same_type<T, float>, "points are doubles or floats");
  return same_type<T, double> ? u : lesser(static_cast<T>(u), static_cast<T>(1 - 0x1p-24));
}

}  // namespace tombola::bulk
