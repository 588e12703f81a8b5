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

/// Calls `use(i, product)` for i from 0 to Count - 1, with `product.high` uniform below Size - i; or,
/// if `Mirrored`, below i + 1.
template <u32 Size, u32 Count, bool Mirrored = false, class W, class F>
TOMBOLA_INLINE void falling_draws(RandomWords<W>& random, F use) {
  constexpr u32 batch = draws_per_word(Size);
  const auto bound = [](u32 i) { return Mirrored ? i + 1 : Size - i; };
  const auto draw_batch = [&](u32 first, u32 count) __attribute__((always_inline)) {
    u32 bounds = 1;
    TOMBOLA_UNROLL(8)
    for (u32 k = 0; k < count; ++k) bounds *= bound(first + k);
    WordProduct<W> product{W(0), random.word_for(bounds)};
    TOMBOLA_UNROLL(8)
    for (u32 k = 0; k < count; ++k) {
      product = multiply_words(product.low, W(bound(first + k)));
      use(first + k, product);
    }
  };
  // A block of Philox at a time, so that the compiler knows which of its words each batch takes.
  const auto draw_block = [&](u32 first, u32 count) __attribute__((always_inline)) {
    random.start_block();
    TOMBOLA_UNROLL(4)
    for (u32 k = 0; k < count; k += batch) draw_batch(first + k, lesser(batch, count - k));
  };
  constexpr u32 block = 4 * batch;
  constexpr u32 whole = Count - Count % block;
  if constexpr (on_gpu && Count <= 128) {
    TOMBOLA_UNROLL(32)
    for (u32 first = 0; first != whole; first += block) draw_block(first, block);
  } else {
    TOMBOLA_UNROLL(1)
    for (u32 first = 0; first != whole; first += block) draw_block(first, block);
  }
  draw_block(whole, Count - whole);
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
