// Sorting networks for arrays that each lane has of its own. The steps taken do not depend on the
// values, so lanes and threads stay together. Items are put in order several at a time in registers,
// since a network that went to memory for each comparison would wait on its stores.
#pragma once

#include "core/kernel/arithmetic.hpp"

#if defined(__CUDACC__)
#define TOMBOLA_INLINE_LAMBDA
#else
#define TOMBOLA_INLINE_LAMBDA __attribute__((always_inline))
#endif

namespace tombola::networks {

// A CPU takes one native vector of the lanes at a time, so that more items fit in its registers.
#if defined(__CUDACC__)
using Slice = double;
inline constexpr int slice_count = 1;

TOMBOLA_INLINE Slice& slice_of(F64& x, int /*slice*/) { return x; }
TOMBOLA_INLINE Slice slice_lesser(Slice a, Slice b) { return a < b ? a : b; }
TOMBOLA_INLINE Slice slice_greater(Slice a, Slice b) { return a > b ? a : b; }
TOMBOLA_INLINE bool slice_less(Slice a, Slice b) { return a < b; }
TOMBOLA_INLINE bool slice_equal(Slice a, Slice b) { return a == b; }
TOMBOLA_INLINE Slice slice_select(bool take, Slice a, Slice b) { return take ? a : b; }
#else
using Slice = Doubles;
inline constexpr int slice_count = part_count;

TOMBOLA_INLINE Slice& slice_of(F64& x, int slice) { return x.part[slice]; }
TOMBOLA_INLINE Slice slice_lesser(Slice a, Slice b) { return part_lesser(a, b); }
TOMBOLA_INLINE Slice slice_greater(Slice a, Slice b) { return part_greater(a, b); }
TOMBOLA_INLINE PartMask slice_less(Slice a, Slice b) {
  return part_compare<Comparison::less>(a, b);
}
TOMBOLA_INLINE PartMask slice_equal(Slice a, Slice b) {
  return part_compare<Comparison::equal>(a, b);
}
TOMBOLA_INLINE Slice slice_select(PartMask take, Slice a, Slice b) {
  return part_select(take, a, b);
}
#endif

/// What a network sorts: an array of keys alone.
struct Keys {
  using Item = Slice;
  /// How many items it sorts by one network in registers. It is a power of two.
  static constexpr int most_held = on_gpu ? 32 : 16;

  TOMBOLA_INLINE Item load(int i, int slice) const { return slice_of(keys[i], slice); }
  TOMBOLA_INLINE void store(int i, int slice, Item x) const { slice_of(keys[i], slice) = x; }
  /// What stands for the items beyond the end. It never moves.
  static TOMBOLA_INLINE Item padding() { return infinity() - Slice{}; }
  static TOMBOLA_INLINE void put_in_order(Item& a, Item& b) {
    const Item least = slice_lesser(a, b);
    b = slice_greater(b, a);
    a = least;
  }

  F64* keys;
};

/// Keys that take their places along. If Stable, the places decide between equal keys.
template <bool Stable> struct PlacedKeys {
  struct Item {
    Slice key;
    Slice place;
  };
  static constexpr int most_held = Keys::most_held / 2;

  TOMBOLA_INLINE Item load(int i, int slice) const {
    return {slice_of(keys[i], slice), slice_of(places[i], slice)};
  }
  TOMBOLA_INLINE void store(int i, int slice, Item x) const {
    slice_of(keys[i], slice) = x.key;
    slice_of(places[i], slice) = x.place;
  }
  static TOMBOLA_INLINE Item padding() { return {Keys::padding(), Keys::padding()}; }
  static TOMBOLA_INLINE void put_in_order(Item& a, Item& b) {
    auto swaps = slice_less(b.key, a.key);
    if constexpr (Stable) swaps |= slice_equal(b.key, a.key) & slice_less(b.place, a.place);
    const Item least{slice_select(swaps, b.key, a.key), slice_select(swaps, b.place, a.place)};
    b = {slice_select(swaps, a.key, b.key), slice_select(swaps, a.place, b.place)};
    a = least;
  }

  F64* keys;
  F64* places;
};

/// Batcher's odd-even merge of the two sorted halves of every `Stride`th item among `Size` from
/// `First`. Templates make every index a constant, and leave out the items from `Count` on.
template <class A, int Count, int First, int Size, int Stride>
TOMBOLA_INLINE void merge_held(typename A::Item* x) {
  if constexpr (First + Stride >= Count) {
  } else if constexpr (2 * Stride < Size) {
    merge_held<A, Count, First, Size, 2 * Stride>(x);
    merge_held<A, Count, First + Stride, Size, 2 * Stride>(x);
    constexpr int end = (First / Size + 1) * Size < Count ? (First / Size + 1) * Size : Count;
    TOMBOLA_UNROLL(32)
    for (int i = First + Stride; i < end - Stride; i += 2 * Stride)
      A::put_in_order(x[i], x[i + Stride]);
  } else {
    A::put_in_order(x[First], x[First + Stride]);
  }
}

template <class A, int Count, int First, int Size>
TOMBOLA_INLINE void sort_held(typename A::Item* x) {
  if constexpr (Size > 1 && First + 1 < Count) {
    sort_held<A, Count, First, Size / 2>(x);
    sort_held<A, Count, First + Size / 2, Size / 2>(x);
    if constexpr (First + Size / 2 < Count) merge_held<A, Count, First, Size, 1>(x);
  }
}

/// Loads the `Count` items at the ascending indices `index(k)`, calls `arrange` on them, and stores
/// them. If Ragged, the indices may run beyond the array's `end`.
template <int Count, bool Ragged, class A, class I, class F>
TOMBOLA_INLINE void in_registers(A array, int end, I index, F arrange) {
  TOMBOLA_UNROLL(1)
  for (int slice = 0; slice < slice_count; ++slice) {
    typename A::Item x[Count];
    TOMBOLA_UNROLL(64)
    for (int k = 0; k < Count; ++k)
      x[k] = !Ragged || index(k) < end ? array.load(index(k), slice) : A::padding();
    arrange(x);
    TOMBOLA_UNROLL(64)
    for (int k = 0; k < Count; ++k) {
      if (!Ragged || index(k) < end) array.store(index(k), slice, x[k]);
    }
  }
}

/// Sorts the `Count` items from `first`, which are at most 64.
template <int Count, bool Ragged, class A>
TOMBOLA_INLINE void sort_few(A array, int end, int first) {
  in_registers<Count, Ragged>(
      array, end, [&](int k) TOMBOLA_INLINE_LAMBDA { return first + k; },
      [](typename A::Item* x) TOMBOLA_INLINE_LAMBDA { sort_held<A, Count, 0, 64>(x); });
}

/// The first levels of a bitonic merge of the `size` items from `first`, which leave `Ways` pieces
/// to merge. If Mirrored the two halves are sorted, and else the items are a bitonic sequence.
template <int Ways, bool Mirrored, class A>
TOMBOLA_INLINE void split(A array, int end, int first, int size) {
  const int piece = size / Ways;
  TOMBOLA_UNROLL(1)
  for (int i = 0; i < piece && first + i < end; ++i) {
    const auto index = [&](int k) TOMBOLA_INLINE_LAMBDA {
      return first + k * piece + (Mirrored && 2 * k >= Ways ? piece - 1 - i : i);
    };
    in_registers<Ways, true>(array, end, index, [](typename A::Item* x) TOMBOLA_INLINE_LAMBDA {
      TOMBOLA_UNROLL(24)
      for (int step = 0; step < 3 * Ways; ++step) {
        const int gap = Ways / 2 >> step / Ways;
        const int k = step % Ways;
        if (gap > 0 && (k & gap) == 0)
          A::put_in_order(x[k], x[Mirrored && step < Ways ? Ways - 1 - k : k + gap]);
      }
    });
  }
}

/// Merges two sorted halves. Each piece is finished before the next, while it is in the cache.
template <class A> TOMBOLA_INLINE void merge(A array, int end, int first, int size) {
  // The first split leaves pieces whose size is a power of 8.
  const int bits = (lowest_bit(static_cast<u32>(size)) - 1) % 3 + 1;
  if (bits == 1) split<2, true>(array, end, first, size);
  if (bits == 2) split<4, true>(array, end, first, size);
  if (bits == 3) split<8, true>(array, end, first, size);
  for (int at = first; at < first + size && at < end; at += 8) {
    TOMBOLA_UNROLL(1)
    for (int piece = size >> bits; piece >= 8; piece /= 8) {
      if ((at & (piece - 1)) == 0) split<8, false>(array, end, at, piece);
    }
  }
}

/// A bitonic sort, as if the items were padded to a power of two.
template <class A> TOMBOLA_OUTLINE void sort_many(A array, int count) {
  constexpr int run = A::most_held;
  int padded = run;
  while (padded < count) padded *= 2;
  for (int done = run; done <= padded; done += run) {
    if (done - run < count) sort_few<run, true>(array, count, done - run);
    for (int size = 2 * run; (done & (size - 1)) == 0; size *= 2) {
      if (done - size / 2 < count) merge(array, count, done - size, size);
    }
  }
}

/// Up to twice as many items as suit the registers, spilling some is still the fastest way.
template <i64 Count, class A> TOMBOLA_INLINE void sort(A array) {
  if constexpr (Count > 2 * A::most_held) {
    sort_many(array, Count);
  } else if constexpr (Count > 1) {
    sort_few<Count, false>(array, Count, 0);
  }
}

}  // namespace tombola::networks
