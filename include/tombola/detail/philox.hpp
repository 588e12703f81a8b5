// Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011), and a sample's streams of random bits.
// `W` is u32 for one sample, or Word for the samples in flight; both give the same bits.
#pragma once

#include "tombola/detail/scalar.hpp"

namespace tombola {

template <class W> struct FourWords {
  W a, b, c, d;
};

template <class W> TOMBOLA_INLINE FourWords<W> philox4x32(FourWords<W> x, u64 key) {
  u32 key0 = low32(key);
  u32 key1 = low32(key >> 32);
  TOMBOLA_UNROLL(10)
  for (int round = 0; round < 10; ++round) {
    const auto first = multiply_words(x.a, W(0xd2511f53U));
    const auto second = multiply_words(x.c, W(0xcd9e8d57U));
    x = {second.high ^ (x.b ^ W(key0)), second.low, first.high ^ (x.d ^ W(key1)), first.low};
    key0 += 0x9e3779b9U;
    key1 += 0xbb67ae85U;
  }
  return {low32(x.a), low32(x.b), low32(x.c), low32(x.d)};
}

/// A number strictly inside (0, 1) from two words: cuRAND's curand_uniform2_double, except that
/// the one value which that rounds up to 1 stays below it.
template <class W> TOMBOLA_INLINE auto unit_interval(W first, W second) {
#if defined(__CUDA_ARCH__)
  // The same value, by the instructions that a GPU has to spare.
  const u64 z = bits_of(__hiloint2double(second >> 11, first ^ (second << 21)));
  const double u = __fma_rn(large_to_double(z), 0x1p-53, 0x1p-54);
  const int high = lesser(__double2hiint(u), 0x3fefffff);
  return __hiloint2double(high, __double2loint(u) + high - __double2hiint(u));
#else
  const auto z = large_to_double(widen(first) ^ (widen(second) << 21));
  return lesser(z * 0x1p-53 + 0x1p-54, decltype(z)(largest_below_one));
#endif
}

/// The second word of a counter says whose bits they are. The sampler's coordinates have stream 0,
/// as in cuRAND; each arrangement and function takes the next free one from `first_input_stream`.
/// Those below it are for users and their plugins.
inline constexpr u32 coordinate_stream = 0;
inline constexpr u32 scramble_stream = 1;
inline constexpr u32 first_input_stream = 1U << 22;
/// Added to a stream: the pilot's version of it, and the words that replace rejected ones.
inline constexpr u32 pilot_streams = 1U << 23;
inline constexpr u32 retry_streams = 1U << 24;

/// The key for step `step` of a loop that draws from a stream.
TOMBOLA_INLINE u64 step_key(u64 key, u64 step) {
  const FourWords<u32> words = philox4x32<u32>({low32(step), retry_streams - 1, 0, 0}, key);
  return words.a | (widen(words.b) << 32);
}

/// The counter is (block, stream, sample low, sample high), and the key is the seed.
template <class W> class RandomWords {
 public:
  using Number = decltype(widen(W()));

  TOMBOLA_INLINE RandomWords(u64 seed, u32 stream, Number sample)
      : low_(low32(sample)), high_(low32(sample >> 32)), seed_(seed), stream_(stream) {}

  TOMBOLA_INLINE FourWords<W> block(u32 number, u32 retry = 0) const {
    return philox4x32<W>({W(number), W(stream_ + retry * retry_streams), low_, high_}, seed_);
  }

  TOMBOLA_INLINE W word() {
    const u32 place = used_++ % 4;
    if (place == 1) return second_;
    if (place == 2) return third_;
    if (place == 3) return fourth_;
    const FourWords<W> words = block(low32(used_ / 4));
    second_ = words.b;
    third_ = words.c;
    fourth_ = words.d;
    return words.a;
  }

  /// Makes the first word of this block the next one.
  TOMBOLA_INLINE void seek(u32 number) { used_ = 4 * widen(number); }

  /// Skips any words that are left of the current block.
  TOMBOLA_INLINE void start_block() { used_ = (used_ + 3) & ~u64{3}; }

  /// A word from which `take` draws without bias, for bounds whose product is `product`
  /// (Brackett-Rozinsky and Lemire 2024). A rejected word is replaced from another stream, so
  /// that what one lane draws next does not depend on its neighbours.
  TOMBOLA_INLINE W word_for(u32 product) {
    const W result = word();
    if (any(low32(multiply_words(result, W(product)).low) < W(product))) {
      return replace_rejected(widen(low_) | (widen(high_) << 32), seed_, stream_, low32(used_),
                              result, product);
    }
    return result;
  }

 private:
  static TOMBOLA_OUTLINE W replace_rejected(Number sample, u64 seed, u32 stream, u32 place, W word,
                                            u32 product) {
    const RandomWords others(seed, stream, sample);
    const W least((0U - product) % product);
    for (u32 retry = 1;; ++retry) {
      const auto rejected = low32(multiply_words(word, W(product)).low) < least;
      if (!any(rejected)) return word;
      word = select(rejected, others.block(place, retry).a, word);
    }
  }

  /// Of the current block.
  W second_{0};
  W third_{0};
  W fourth_{0};
  W low_;
  W high_;
  u64 seed_;
  u64 used_ = 0;
  u32 stream_;
};

/// Coordinate `dimension` of a pseudo-random point. Neighbouring dimensions share a block.
TOMBOLA_INLINE double random_coordinate(u64 seed, u64 sample, int dimension) {
  const auto words = RandomWords<u32>(seed, coordinate_stream, sample).block(dimension / 2);
  return dimension % 2 == 0 ? unit_interval(words.a, words.b) : unit_interval(words.c, words.d);
}

}  // namespace tombola
