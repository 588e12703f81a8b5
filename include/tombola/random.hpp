// Pseudo-random numbers from Philox4x32-10, for the host and for kernels.
#pragma once

#include "tombola/detail/bounded_draws.hpp"

namespace tombola {

/// A stream of random numbers, which may be drawn from as often as is wanted. Each (seed, stream,
/// number) names an independent one; stream 0 is cuRAND's Philox with subsequence `number`.
class Random {
 public:
  TOMBOLA_INLINE Random(u64 seed, u32 stream, u64 number) : words_(seed, stream, number) {}

  /// 64 random bits.
  TOMBOLA_INLINE u64 bits() {
    const u64 low = words_.word();
    return low | (widen(words_.word()) << 32);
  }

  /// A number strictly between 0 and 1.
  TOMBOLA_INLINE double uniform() {
    const u32 first = words_.word();
    return unit_interval(first, words_.word());
  }

  /// A whole number from 0 to n - 1, each exactly as likely (Lemire 2019).
  TOMBOLA_INLINE u64 below(u64 n) {
    u64 x = bits();
    if (x * n < n) {
      while (x * n < (0 - n) % n) x = bits();
    }
    return multiply_high(x, n);
  }

  /// Puts `count` items, fewer than 2^32, in an exactly uniform random order (Fisher and Yates).
  template <class T> TOMBOLA_INLINE void shuffle(T* items, u32 count) {
    rising_draws(words_, count, [&](u32 i, u32 j) __attribute__((always_inline)) {
      const T held = items[i];
      items[i] = items[j];
      items[j] = held;
    });
  }

 private:
  RandomWords<u32> words_;
};

/// A hash of `key` from 0 to n - 1, without bias for any n.
TOMBOLA_INLINE u64 hash_below(u64 key, u64 n, u64 seed = 0) {
  return Random(seed, scramble_stream, key).below(n);
}

/// The points of `sampler: philox`, strictly inside the unit cube.
struct PhiloxPoints {
  int dimensions;
  u64 seed;

  TOMBOLA_INLINE double operator()(u64 index, int dimension) const {
    return random_coordinate(seed, index, dimension);
  }
};

}  // namespace tombola
