// Several exactly uniform whole numbers from each random word.
#pragma once

#include "tombola/detail/philox.hpp"

namespace tombola {

/// Draws a number below `bound` from a word that `word_for` gave, and leaves the rest in it.
template <class W> TOMBOLA_INLINE W take(W& word, u32 bound) {
  const auto product = multiply_words(word, W(bound));
  word = product.low;
  return product.high;
}

/// How many draws below `bound` share a word. Their product stays under 2^23, so that fewer than
/// one word in 500 is rejected.
TOMBOLA_INLINE constexpr int draws_per_word(u64 bound) {
  int draws = 1;
  for (u64 product = bound * bound; product < (1U << 23) && draws < 8; product *= bound) ++draws;
  return draws;
}

/// Calls `use(i, r)` for i from 0 to Count - 1, with r uniform below Size - i.
template <u32 Size, u32 Count, class W, class F>
TOMBOLA_INLINE void falling_draws(RandomWords<W>& random, F use) {
  constexpr u32 batch = draws_per_word(Size);
  const auto draw_batch = [&](u32 first) __attribute__((always_inline)) {
    u32 product = 1;
    TOMBOLA_UNROLL(8)
    for (u32 k = 0; k < batch; ++k) product *= first + k < Count ? Size - first - k : 1;
    W word = random.word_for(product);
    TOMBOLA_UNROLL(8)
    for (u32 k = 0; k < batch; ++k) {
      if (first + k < Count) use(first + k, take(word, Size - first - k));
    }
  };
  if constexpr (on_gpu && Count <= 128) {
    TOMBOLA_UNROLL(128)
    for (u32 first = 0; first < Count; first += batch) draw_batch(first);
  } else {
    for (u32 first = 0; first < Count; first += batch) draw_batch(first);
  }
}

/// Calls `use(i, j)` for i from 1 to n - 1, with j uniform from 0 to i.
template <class F> TOMBOLA_INLINE void rising_draws(RandomWords<u32>& random, u32 n, F use) {
  u32 i = 1;
  const auto in_batches_of = [&](auto batch, u32 end) __attribute__((always_inline)) {
    while (i < end) {
      u32 product = 1;
      TOMBOLA_UNROLL(9)
      for (u32 k = 0; k < batch.value; ++k) product *= k < n - i ? i + k + 1 : 1;
      u32 word = random.word_for(product);
      TOMBOLA_UNROLL(9)
      for (u32 k = 0; k < batch.value; ++k) {
        if (k < n - i) use(i + k, take(word, i + k + 1));
      }
      i += batch.value;
    }
  };
  // Every product is under 2^24.
  in_batches_of(Constant<9>(), lesser(n, 2U));
  in_batches_of(Constant<4>(), lesser(n, 62U));
  in_batches_of(Constant<3>(), lesser(n, 254U));
  in_batches_of(Constant<2>(), lesser(n, 4094U));
  in_batches_of(Constant<1>(), n);
}

}  // namespace tombola
