// Filling and updating arrays, where each lane has one of its own.
#pragma once

#include "core/kernel/arithmetic.hpp"

namespace tombola {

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

}  // namespace tombola
