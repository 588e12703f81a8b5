// The permutations that samplers scramble with.
#pragma once

#include "tombola/detail/feistel.hpp"
#include "tombola/detail/packed_permutation.hpp"

namespace tombola {

/// Where the permutation named by (seed, name) sends `x`, for samplers that scramble. A last
/// rotation makes each single value exactly uniform, which is what keeps estimates unbiased.
class KeyedPermutation {
 public:
  KeyedPermutation() = default;
  TOMBOLA_INLINE KeyedPermutation(u64 n, u64 seed, u64 name) : grid_(feistel_grid(n)) {
    Random random(seed, scramble_stream, name);
    rotation_ = random.below(n);
    if (n <= most_packed) {
      packed_ = packed_permutation(static_cast<int>(n), random);
      return;
    }
    // Round keys a constant apart, as in Philox itself, from two random words.
    packed_ = random.bits();
  }

  TOMBOLA_INLINE u64 operator()(u64 x) const {
    return grid_.size <= most_packed ? rotated(packed_item(packed_, x)) : of_many(x);
  }

  /// The same for all lanes at once, where there are more than `most_packed` items.
  template <class B> TOMBOLA_INLINE B of_many(B x) const {
    using W = decltype(low32(x));
    const auto key = [&](int k) { return W(low32(packed_ + k * ((packed_ >> 32) | 1))); };
    return rotated(feistel(grid_, key, x));
  }

 private:
  template <class B> TOMBOLA_INLINE B rotated(B x) const {
    x += B(rotation_);
    return select(x < B(grid_.size), x, x - B(grid_.size));
  }

  FeistelGrid grid_{};
  u64 packed_ = 0;
  u64 rotation_ = 0;
};

}  // namespace tombola
