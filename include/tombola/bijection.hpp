// A pseudo-random permutation that is never stored, for the host and for kernels.
#pragma once

#include "tombola/detail/feistel.hpp"
#include "tombola/detail/packed_permutation.hpp"

namespace tombola {

/// Of 0 to n - 1, for n from 1 to 2^53. Each (seed, number) names an independent one: that which
/// `bijection(n)`, as an experiment's first input, gives to sample `number`.
class Bijection {
 public:
  TOMBOLA_INLINE Bijection(u64 n, u64 seed, u64 number = 0) : grid_(feistel_grid(n)) {
    if (n <= most_packed) {
      Random random(seed, first_input_stream, number);
      packed_ = packed_permutation(static_cast<int>(n), random);
      return;
    }
    RandomWords<u32> random(seed, first_input_stream, number);
    TOMBOLA_UNROLL(16)
    for (u32& word : key_) word = random.word();
  }

  /// For an `i` below n.
  TOMBOLA_INLINE u64 operator()(u64 i) const {
    if (grid_.size <= most_packed) return packed_item(packed_, i);
    return feistel(grid_, [&](int k) { return key_[k]; }, i);
  }

  /// The `i` that is sent to `x`, for an `x` below n.
  TOMBOLA_INLINE u64 inverse(u64 x) const {
    if (grid_.size > most_packed) return inverse_feistel(grid_, [&](int k) { return key_[k]; }, x);
    u64 i = 0;
    while (i + 1 < grid_.size && (*this)(i) != x) ++i;
    return i;
  }

 private:
  FeistelGrid grid_;
  u64 packed_ = 0;
  u32 key_[feistel_key_words] = {};
};

}  // namespace tombola
