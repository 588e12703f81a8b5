// Sorting, ranking, searching and selecting, where each lane has an array of its own.
#pragma once

#include "core/kernel/sorting_networks.hpp"

// Before a loop over all items. A GPU keeps an array in registers only if every index is a constant.
#if defined(__CUDACC__)
#define TOMBOLA_UNROLL_SHORT TOMBOLA_UNROLL((Count <= 64 ? 64 : 4))
#else
#define TOMBOLA_UNROLL_SHORT
#endif

namespace tombola {

template <i64 Count> TOMBOLA_INLINE Mask holds_nan(const F64* items) {
  Mask found(false);
  TOMBOLA_UNROLL_SHORT
  for (i64 i = 0; i < Count; ++i) found = found || is_nan(items[i]);
  return found;
}

template <i64 Count> TOMBOLA_INLINE void set_items_nan(F64* items, Mask mask) {
  if (!any(mask)) return;
  TOMBOLA_UNROLL_SHORT
  for (i64 i = 0; i < Count; ++i) items[i] = set_nan(items[i], mask);
}

template <i64 Count> TOMBOLA_INLINE void number_items(F64* places) {
  TOMBOLA_UNROLL_SHORT
  for (i64 i = 0; i < Count; ++i) places[i] = F64(static_cast<double>(i));
}

/// One NaN makes every item NaN.
template <i64 Count> TOMBOLA_INLINE void sort_items(F64* items) {
  const Mask has_nan = holds_nan<Count>(items);
  networks::sort<Count>(networks::Keys{items});
  set_items_nan<Count>(items, has_nan);
}

/// Sorts `items`, and writes where each came from. Equal items keep their order.
template <i64 Count> TOMBOLA_INLINE void order_items(F64* items, F64* places) {
  const Mask has_nan = holds_nan<Count>(items);
  number_items<Count>(places);
  networks::sort<Count>(networks::PlacedKeys<true>{items, places});
  set_items_nan<Count>(places, has_nan);
}

/// A standing is how many items are below an item, and how many are at most it, in the low and the
/// high half of a double's bits. It is NaN if any item is.
TOMBOLA_INLINE F64 standing_of(U64 below, U64 at_most) {
  return from_bits(below | (at_most << 32));
}
template <bool Strict> TOMBOLA_INLINE F64 count_in_standing(F64 standing) {
  const U64 bits = bits_of(standing);
  return set_nan(small_to_double(Strict ? bits & U64(0xffffffffUL) : bits >> 32), is_nan(standing));
}

/// Up to this many items, comparing all pairs beats sorting. It writes nothing but the result, which
/// matters most on a GPU, where each thread's arrays are in slow memory.
inline constexpr i64 most_ranked_by_counting = on_gpu ? 128 : 12;

template <i64 Count> TOMBOLA_INLINE void rank_by_counting(const F64* items, F64* standings) {
  // Several items are ranked for each pass over the others.
  constexpr i64 together = on_gpu ? (Count <= 16 ? Count : 8) : 1;
  for (i64 start = 0; start < Count; start += together) {
    const i64 first = lesser(start, Count - together);
    Word below[together];
    Word at_most[together];
    TOMBOLA_UNROLL(16)
    for (i64 k = 0; k < together; ++k) below[k] = at_most[k] = Word(0);
    TOMBOLA_UNROLL((on_gpu ? 16 : 1))
    for (i64 i = 0; i < Count; ++i) {
      TOMBOLA_UNROLL(16)
      for (i64 k = 0; k < together; ++k) {
        below[k] = select(items[i] < items[first + k], below[k] + Word(1), below[k]);
        at_most[k] = select(items[i] <= items[first + k], at_most[k] + Word(1), at_most[k]);
      }
    }
    TOMBOLA_UNROLL(16)
    for (i64 k = 0; k < together; ++k)
      standings[first + k] = standing_of(widen(below[k]), widen(at_most[k]));
  }
}

/// Each run of equal items in sorted order has one standing, which is sent back to their places.
template <i64 Count> TOMBOLA_INLINE void rank_by_sorting(F64* items, F64* places, F64* standings) {
  number_items<Count>(places);
  networks::sort<Count>(networks::PlacedKeys<false>{items, places});
  U64 below(0);
  for (i64 i = 0; i < Count; ++i) {
    below = select(items[i] == items[i > 0 ? i - 1 : 0], below, U64(i));
    places[i] = from_bits(small_to_bits(places[i]) | (below << 32));
  }
  U64 at_most(Count);
  for (i64 i = Count - 1; i >= 0; --i) {
    const U64 both = bits_of(places[i]);
    // The places of a long vector are beyond the cache.
    if (Count > 4096 && i >= 8)
      prefetch(lane_start(standings, 0),
               (bits_of(places[i - 8]) & U64(0xffffffffUL)) * U64(lane_count) + place_in_group());
    const U64 place = both & U64(0xffffffffUL);
    const F64 standing = standing_of(both >> 32, at_most);
    TOMBOLA_UNROLL(16)
    for (int lane = 0; lane < lane_count; ++lane)
      set_lane(standings[lane_of(place, lane)], lane, lane_of(standing, lane));
    at_most = select((both >> 32) == U64(i), U64(i), at_most);
  }
}

/// Writes each item's standing. `items` and `spare` are left in no useful state.
template <i64 Count> TOMBOLA_INLINE void rank_items(F64* items, F64* spare, F64* standings) {
  const Mask has_nan = holds_nan<Count>(items);
  if constexpr (Count <= most_ranked_by_counting) {
    rank_by_counting<Count>(items, standings);
  } else {
    rank_by_sorting<Count>(items, spare, standings);
  }
  set_items_nan<Count>(standings, has_nan);
}

/// Up to this many items, a search reads each in turn, at the same index in all lanes.
inline constexpr i64 most_compared = 24;

/// How many of `count` ascending items are at most `x` (or, if Strict, below it).
template <bool Strict, class F> TOMBOLA_INLINE U64 count_before(i64 count, F item, F64 x) {
  const auto before = [&](U64 i) { return Strict ? item(i) < x : item(i) <= x; };
  U64 first(0);
  for (; count > 1; count -= count / 2) {
    const U64 middle = first + U64(count / 2);
    first = select(before(middle), middle, first);
  }
  return select(before(first), first + U64(1), first);
}

/// The same as a number, which is NaN if `x` or the items are. A few items are all compared.
template <bool Strict, i64 Count, class F> TOMBOLA_INLINE F64 search(F item, F64 x) {
  F64 count(0.0);
  if constexpr (Count <= most_compared) {
    TOMBOLA_UNROLL(24)
    for (int k = 0; k < Count; ++k)
      count = add_where(count, known(Strict ? item(k) < x : item(k) <= x), F64(1.0));
  } else {
    count = small_to_double(count_before<Strict>(Count, item, x));
  }
  return set_nan(count, is_nan(x) || is_nan(item(0)));
}

/// A number with about as many doubles between it and `low` as between it and `high`.
TOMBOLA_INLINE F64 middle_double(F64 low, F64 high) {
  const F64 size = from_bits((bits_of(fabs(low)) >> 1) + (bits_of(fabs(high)) >> 1));
  return select(low >= F64(0.0), size, select(high <= F64(0.0), -size, F64(0.0)));
}

/// Item `k` in ascending order of the `count` that `item(i)` gives; NaN if there is none, or if any
/// is NaN. Each pass splits the items that are still in question at a value between their extremes.
template <class F> TOMBOLA_INLINE F64 kth_item(i64 count, F item, F64 k) {
  F64 low(infinity());
  F64 high(-infinity());
  Mask unknown = !is_index(k, F64(static_cast<double>(count))).holds;
  for (i64 i = 0; i < count; ++i) {
    const F64 x = item(i);
    unknown = unknown || is_nan(x);
    low = lesser(x, low);
    high = greater(x, high);
  }
  // How many places the wanted item lies from each end of those in question.
  F64 after_low = k + 0.5;
  F64 before_high = F64(static_cast<double>(count)) - after_low;
  Mask was_lower(false);
  for (int pass = 0; any(low < high && !unknown); ++pass) {
    // Regula falsi suits most data. Halving the doubles in the range as well bounds the passes.
    const F64 share = after_low / (after_low + before_high);
    F64 middle = low * (1.0 - share) + high * share;
    if (pass >= 12 && pass % 2 == 0) middle = middle_double(low, high);
    middle = select(middle >= low && middle < high, middle, low);
    F64 at_most(0.0);
    F64 below = low;
    F64 above = high;
    for (i64 i = 0; i < count; ++i) {
      const F64 x = item(i);
      const Mask is_lower = x <= middle;
      at_most = add_where(at_most, known(is_lower), F64(1.0));
      below = select(is_lower, greater(x, below), below);
      above = select(is_lower, above, lesser(x, above));
    }
    const Mask lies_lower = k < at_most;
    low = select(lies_lower, low, above);
    high = select(lies_lower, below, high);
    // An end that stays twice running counts for half, which is the Illinois rule.
    const F64 weight = select(Mask(pass == 0) || lies_lower != was_lower, F64(1.0), F64(0.5));
    after_low = select(lies_lower, after_low * weight, k + 0.5 - at_most);
    before_high = select(lies_lower, at_most - k - 0.5, before_high * weight);
    was_lower = lies_lower;
  }
  return set_nan(low, unknown);
}

}  // namespace tombola
