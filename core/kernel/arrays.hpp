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

template <i64 Count> TOMBOLA_INLINE void fill_items(Wide* items, Wide x) {
  for (i64 i = 0; i < Count; ++i) items[i] = x;
}

/// result = matrix @ x. Several rows go at once, so that each item of x is loaded once for them all.
template <i64 Rows, i64 Columns>
TOMBOLA_INLINE void multiply_items(const double* matrix, const Wide* x, Wide* result) {
  constexpr i64 together = rows_together;
  for (i64 start = 0; start < Rows; start += together) {
    const i64 first = lesser(start, Rows - together);
    Wide sums[together];
    TOMBOLA_UNROLL(8)
    for (Wide& sum : sums) sum = Wide(0.0);
    TOMBOLA_UNROLL(4)
    for (i64 k = 0; k < Columns; ++k) {
      TOMBOLA_UNROLL(8)
      for (i64 row = 0; row < together; ++row)
        sums[row] = fma(Wide(matrix[(first + row) * Columns + k]), x[k], sums[row]);
    }
    TOMBOLA_UNROLL(8)
    for (i64 row = 0; row < together; ++row) result[first + row] = sums[row];
  }
}

/// Applies a step that is written for all lanes to one lane alone.
template <i64 Count, class F> TOMBOLA_INLINE bool step_lane(Wide* items, int lane, F step) {
  Wide stepped[Count];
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
    for (Wide& item : seen_) item = not_a_number();
  }

  TOMBOLA_INLINE bool sees_change(const Wide* items) {
    Bits changes(0);
    TOMBOLA_UNROLL(16)
    for (int k = 0; k < Count; ++k) changes |= bits_of(items[k]) ^ bits_of(seen_[k]);
    if (!any(changes != Bits(0))) return false;
    TOMBOLA_UNROLL(16)
    for (int k = 0; k < Count; ++k) seen_[k] = items[k];
    return true;
  }

 private:
  Wide seen_[Count];
};

/// Moves the items up one place, dropping the last, to put `x` first.
template <i64 Count> TOMBOLA_INLINE void push_front(Wide* items, Wide x) {
  TOMBOLA_UNROLL(16)
  for (i64 i = Count - 1; i > 0; --i) items[i] = items[i - 1];
  items[0] = x;
}

template <i64 Count, class T> TOMBOLA_INLINE Mask holds_nan(const T* items) {
  Mask found(false);
  for (i64 i = 0; i < Count; ++i) found = found || is_nan(items[i]);
  return found;
}

template <i64 Count, class T> TOMBOLA_INLINE void spoil_items(T* items, Mask mask) {
  if (!any(mask)) return;
  for (i64 i = 0; i < Count; ++i) items[i] = spoil(items[i], mask);
}

/// One NaN makes every item NaN.
template <i64 Count, class T> TOMBOLA_INLINE void sort_items(T* items) {
  const Mask spoilt = holds_nan<Count>(items);
  sorting_network<Count>([&](i64 i, i64 j) {
    const T a = items[i];
    const T b = items[j];
    items[i] = lesser(a, b);
    items[j] = greater(b, a);
  });
  spoil_items<Count>(items, spoilt);
}

/// Sorts `items`, and writes where each came from. Equal items keep their order.
template <i64 Count, class T> TOMBOLA_INLINE void order_items(T* items, Wide* places) {
  const Mask spoilt = holds_nan<Count>(items);
  for (i64 i = 0; i < Count; ++i) places[i] = Wide(static_cast<double>(i));
  sorting_network<Count>([&](i64 i, i64 j) {
    const T a = items[i];
    const T b = items[j];
    const Wide from_a = places[i];
    const Wide from_b = places[j];
    const Mask swap = b < a || (b == a && from_b < from_a);
    items[i] = select(swap, b, a);
    items[j] = select(swap, a, b);
    places[i] = select(swap, from_b, from_a);
    places[j] = select(swap, from_a, from_b);
  });
  spoil_items<Count>(places, spoilt);
}

/// How many of `count` ascending items are at most `x` (or, if Strict, below it).
template <bool Strict, class F> TOMBOLA_INLINE Bits count_before(i64 count, F item, Wide x) {
  const auto before = [&](Bits i) { return Strict ? item(i) < x : item(i) <= x; };
  Bits first(0);
  for (; count > 1; count -= count / 2) {
    const Bits middle = first + Bits(count / 2);
    first = select(before(middle), middle, first);
  }
  return select(before(first), first + Bits(1), first);
}

/// The same as a number, which is NaN if `x` or the items are.
template <bool Strict, class F> TOMBOLA_INLINE Wide search(i64 count, F item, Wide x) {
  return spoil(small_to_double(count_before<Strict>(count, item, x)),
               is_nan(x) || is_nan(item(Bits(0))));
}

}  // namespace tombola
