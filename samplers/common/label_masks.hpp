// Arrangements of a few labels, held as bit masks: see FastPath::Cells::label_masks.
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::label_masks {

/// x * times / over, when that is whole, without overflowing on the way.
TOMBOLA_INLINE u64 scaled(u64 x, u64 times, u64 over) {
  return x / over * times + x % over * times / over;
}

/// One mask as it is drawn, from its highest bit down. It takes an item if the draw's `high` is less
/// than the number that it has yet to take.
#if defined(__CUDACC__)
class Selection {
 public:
  TOMBOLA_INLINE void start(u32 wanted) { wanted_ = wanted; }
  TOMBOLA_INLINE void decide(WordProduct<Word> drawn, u32 /*bit*/) {
    const Word taken = ones(drawn.high < wanted_);
    wanted_ += taken;
    bits_ = bits_ + bits_ - taken;
  }
  TOMBOLA_INLINE u32 take_cell() { return bits_; }

 private:
  Word wanted_ = 0;
  Word bits_ = 0;
};
#else
class Selection {
 public:
  TOMBOLA_INLINE void start(u32 wanted) { state_ = Word(widen(wanted) << 32); }
  /// In lanes, `low` is the whole product.
  TOMBOLA_INLINE void decide(WordProduct<Word> drawn, u32 bit) {
    const Mask taken = (drawn.low | Word(0xffffffffUL)) < state_;
    const Word change((1UL << bit) - (1UL << 32));
    state_ =
        masks_are_bits ? select(taken, state_ + change, state_) : state_ + (ones(taken) & change);
  }
  TOMBOLA_INLINE Lanes<u32> take_cell() {
    const Word bits = low32(state_);
    state_ -= bits;
    return to_cell(bits);
  }

 private:
  /// The number yet to take above the cell's bits, so that one addition changes both.
  Word state_;
};
#endif

/// Of `Size` items with `Labels` labels.
template <u32 Size, int Labels> struct Masks {
  static constexpr u32 words = (Size + 31) / 32;
  static constexpr int masks = Labels - 1;

  /// Selection sampling (Knuth, TAOCP 3.4.2 S): each item takes a label with the probability of
  /// that label among those left. `cumulative` says how many items have each label or less.
  static TOMBOLA_INLINE void draw(const u32* cumulative, RandomWords<Word>& random,
                                  Lanes<u32>* cells) {
    Selection selections[masks];
    for (int k = 0; k < masks; ++k) selections[k].start(cumulative[k]);
    falling_draws<Size, Size>(random,
                              [&](u32 i, WordProduct<Word> drawn) __attribute__((always_inline)) {
                                const u32 bit = Size - 1 - i;
                                TOMBOLA_UNROLL(4)
                                for (int k = 0; k < masks; ++k) {
                                  selections[k].decide(drawn, bit % 32);
                                  if (bit % 32 == 0)
                                    cells[k * words + bit / 32] = selections[k].take_cell();
                                }
                              });
  }

  // Enumeration is for up to 64 items, so a mask is one number.
  static TOMBOLA_INLINE u64 load(Items<u32> cells, int k) {
    return cells[k * words] | (words > 1 ? widen(cells[k * words + words - 1]) << 32 : 0);
  }
  static TOMBOLA_INLINE void store(Items<u32> cells, int k, u64 mask) {
    cells[k * words + words - 1] = low32(mask >> 32);
    cells[k * words] = low32(mask);
  }

  static TOMBOLA_INLINE void unrank(const u32* cumulative, u64 cases, u64 rank, Items<u32> cells) {
    u32 left[masks];
    u64 mask[masks];
    for (int k = 0; k < masks; ++k) {
      left[k] = cumulative[k];
      mask[k] = 0;
    }
    for (u32 remaining = Size; remaining > 0; --remaining) {
      // The cases that go on with label k or less are the first left[k]/remaining of them.
      u64 start = 0;
      u64 end = cases;
      TOMBOLA_UNROLL(4)
      for (int k = 0; k < masks; ++k) {
        const u64 boundary = scaled(cases, left[k], remaining);
        const bool taken = rank < boundary;
        start = taken ? start : boundary;
        end = taken ? lesser(end, boundary) : end;
        left[k] -= taken ? 1 : 0;
        mask[k] = 2 * mask[k] + (taken ? 1 : 0);
      }
      rank -= start;
      cases = end - start;
    }
    for (int k = 0; k < masks; ++k) store(cells, k, mask[k]);
  }

  /// The usual next permutation, on all items at once: raise the last item that is below its
  /// successor to the next label found after it, and sort what follows.
  static TOMBOLA_INLINE bool next(Items<u32> cells) {
    using M = decltype(narrowest());
    M mask[masks];
    M ascents = 0;
    TOMBOLA_UNROLL(4)
    for (int k = 0; k < masks; ++k) {
      mask[k] = static_cast<M>(load(cells, k));
      ascents |= mask[k] & (~mask[k] << 1);
    }
    if (ascents == 0) return false;
    const M pivot = ascents & (0 - ascents);
    const M after = pivot - 1;
    M greater_than_pivot = 0;
    TOMBOLA_UNROLL(4)
    for (int k = 0; k < masks; ++k)
      greater_than_pivot |= (mask[k] & pivot) != 0 ? ~mask[k] & after : 0;
    TOMBOLA_UNROLL(4)
    for (int k = 0; k < masks; ++k) {
      const bool keeps_pivot = (mask[k] & greater_than_pivot) != 0;
      const int count = count_bits(mask[k] & (pivot | after)) - (keeps_pivot ? 1 : 0);
      store(cells, k,
            (mask[k] & ~(pivot | after)) | (keeps_pivot ? pivot : 0) | (after & ~(after >> count)));
    }
    return true;
  }

 private:
  static TOMBOLA_INLINE auto narrowest() {
    if constexpr (Size <= 32) {
      return u32{};
    } else {
      return u64{};
    }
  }
};

}  // namespace tombola::label_masks
