// Filling, sorting and searching where each lane has an array of its own. The steps taken do not
// depend on the values, so lanes and threads stay together.
#pragma once

#include "core/kernel/arithmetic.hpp"

namespace tombola {

/// Batcher's merge exchange (Knuth, TAOCP 5.2.2 M): `exchange(i, j)` must put items i < j in order.
template <i64 Count, class F> TOMBOLA_INLINE void sorting_network(F exchange) {
  i64 top = 1;
  while (2 * top < Count) top *= 2;
  for (i64 p = top; p > 0; p /= 2) {
    i64 gap = p;
    i64 start = 0;
    for (i64 q = top; q >= p; q /= 2) {
      for (i64 run = start; run + gap < Count; run += 2 * p) {
        const i64 end = lesser(run + p, Count - gap);
        for (i64 i = run; i < end; ++i) exchange(i, i + gap);
      }
      gap = q - p;
      start = p;
    }
  }
}

template <i64 Count> TOMBOLA_INLINE void fill_items(F64* items, F64 x) {
  for (i64 i = 0; i < Count; ++i) items[i] = x;
}

template <i64 Count, class T> TOMBOLA_INLINE void copy_items(F64* items, const T* from) {
  for (i64 i = 0; i < Count; ++i) items[i] = convert<double>(from[i]);
}

/// Each lane's own item of a short array. Offering it every item lets the array stay in registers.
template <i64 Count> TOMBOLA_INLINE F64 pick_item(const F64* items, U64 i) {
  F64 x = items[0];
  TOMBOLA_UNROLL(8)
  for (int k = 1; k < Count; ++k) x = select(i == U64(k), items[k], x);
  return x;
}

/// Sets the same item in every lane, or each lane's own.
TOMBOLA_INLINE void set_item(F64* items, i64 i, F64 x) { items[i] = x; }
template <class I>
  requires same_type<I, U64>
TOMBOLA_INLINE void set_item(F64* items, I i, F64 x) {
  for (int lane = 0; lane < lane_count; ++lane)
    set_lane(items[lane_of(i, lane)], lane, lane_of(x, lane));
}

/// Adds `x` to each lane's own item. A few items stay in registers, and each is offered it.
template <i64 Count> TOMBOLA_INLINE void add_to_item(F64* items, U64 i, F64 x) {
  if constexpr (Count <= 12) {
    TOMBOLA_UNROLL(12)
    for (int k = 0; k < Count; ++k) items[k] = add_where(items[k], known(i == U64(k)), x);
  } else {
    for (int lane = 0; lane < lane_count; ++lane)
      *lane_start(items + lane_of(i, lane), lane) += lane_of(x, lane);
  }
}

/// The same where all lanes add to one item.
template <i64 Count> TOMBOLA_INLINE void add_to_shared_item(F64* items, i64 i, F64 x) {
  if constexpr (on_gpu) {
    add_to_item<Count>(items, U64(i), x);
  } else {
    items[i] += x;
  }
}

/// result = matrix @ x. Several rows go at once, so that each item of x is loaded once for them all.
template <i64 Rows, i64 Columns>
TOMBOLA_INLINE void multiply_items(const double* matrix, const F64* x, F64* result) {
  constexpr i64 together = rows_together;
  for (i64 start = 0; start < Rows; start += together) {
    const i64 first = lesser(start, Rows - together);
    F64 sums[together];
    TOMBOLA_UNROLL(8)
    for (F64& sum : sums) sum = F64(0.0);
    TOMBOLA_UNROLL(4)
    for (i64 k = 0; k < Columns; ++k) {
      TOMBOLA_UNROLL(8)
      for (i64 row = 0; row < together; ++row)
        sums[row] = fma(F64(matrix[(first + row) * Columns + k]), x[k], sums[row]);
    }
    TOMBOLA_UNROLL(8)
    for (i64 row = 0; row < together; ++row) result[first + row] = sums[row];
  }
}

/// Applies a step that is written for all lanes to one lane alone.
template <i64 Count, class F> TOMBOLA_INLINE bool step_lane(F64* items, int lane, F step) {
  F64 stepped[Count];
  for (i64 i = 0; i < Count; ++i) stepped[i] = items[i];
  const Mask moved = step(stepped);
  for (i64 i = 0; i < Count; ++i) set_lane(items[i], lane, lane_of(stepped[i], lane));
  return lane_of(moved, lane);
}

/// Tells whether the first items of an array are as they were when it last looked.
template <int Count> class Watch {
 public:
  TOMBOLA_INLINE Watch() {
    TOMBOLA_UNROLL(16)
    for (F64& item : seen_) item = not_a_number();
  }

  TOMBOLA_INLINE bool sees_change(const F64* items) {
    U64 changes(0);
    TOMBOLA_UNROLL(16)
    for (int k = 0; k < Count; ++k) changes |= bits_of(items[k]) ^ bits_of(seen_[k]);
    if (!any(changes != U64(0))) return false;
    TOMBOLA_UNROLL(16)
    for (int k = 0; k < Count; ++k) seen_[k] = items[k];
    return true;
  }

 private:
  F64 seen_[Count];
};

template <i64 Count, class T> TOMBOLA_INLINE Mask holds_nan(const T* items) {
  Mask found(false);
  for (i64 i = 0; i < Count; ++i) found = found || is_nan(items[i]);
  return found;
}

template <i64 Count, class T> TOMBOLA_INLINE void set_items_nan(T* items, Mask mask) {
  if (!any(mask)) return;
  for (i64 i = 0; i < Count; ++i) items[i] = set_nan(items[i], mask);
}

/// One NaN makes every item NaN.
template <i64 Count, class T> TOMBOLA_INLINE void sort_items(T* items) {
  const Mask has_nan = holds_nan<Count>(items);
  sorting_network<Count>([&](i64 i, i64 j) {
    const T a = items[i];
    const T b = items[j];
    items[i] = lesser(a, b);
    items[j] = greater(b, a);
  });
  set_items_nan<Count>(items, has_nan);
}

/// Sorts `items`, and writes where each came from. Equal items keep their order.
template <i64 Count, class T> TOMBOLA_INLINE void order_items(T* items, F64* places) {
  const Mask has_nan = holds_nan<Count>(items);
  for (i64 i = 0; i < Count; ++i) places[i] = F64(static_cast<double>(i));
  sorting_network<Count>([&](i64 i, i64 j) {
    const T a = items[i];
    const T b = items[j];
    const F64 from_a = places[i];
    const F64 from_b = places[j];
    const Mask swap = b < a || (b == a && from_b < from_a);
    items[i] = select(swap, b, a);
    items[j] = select(swap, a, b);
    places[i] = select(swap, from_b, from_a);
    places[j] = select(swap, from_a, from_b);
  });
  set_items_nan<Count>(places, has_nan);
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
  for (i64 i = 0; i < count; ++i) {
    low = minimum(low, item(i));
    high = maximum(high, item(i));
  }
  const Mask unknown = is_nan(low) || !is_index(k, F64(static_cast<double>(count))).holds;
  for (int pass = 0; any(low < high && !unknown); ++pass) {
    // Halving the range suits most data. Halving the doubles within it as well bounds the passes.
    F64 middle = low * 0.5 + high * 0.5;
    if (pass % 4 == 3) middle = middle_double(low, high);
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
    low = select(k < at_most, low, above);
    high = select(k < at_most, below, high);
  }
  return set_nan(low, unknown);
}

}  // namespace tombola
