// Histograms. An axis maps a value to a slot: 0 below its first edge, then its bins, then beyond.
#pragma once

#include "core/kernel/accumulators/tally.hpp"
#include "tombola/detail/edges.hpp"

namespace tombola::outputs {

/// Settings: the low edge, the width of the range, bins over width, and the margin within which a
/// value's place, found by multiplying, may be on the wrong side of an edge.
template <i64 Bins> struct EvenAxis {
  static constexpr i64 slots = Bins + 2;
  static constexpr i64 settings = 4;

  static TOMBOLA_INLINE U64 slot(const double* axis, F64 x) {
#if defined(__CUDACC__)
    const F64 guess = (x - F64(axis[0])) * F64(axis[2]);
    // A GPU's conversion saturates, and it clamps whole numbers faster than doubles.
    const int edge = ::min(::max(__double2int_rn(guess), 0), static_cast<int>(Bins));
    const double nearest_edge = small_to_double(static_cast<u64>(edge));
    bool below = guess < nearest_edge;
    if (fabs(guess - nearest_edge) < axis[3])
      below = x < even_edge<double>(axis[0], axis[1], nearest_edge, Bins);
    return static_cast<u32>(below ? edge : edge + 1);
#else
    // Slot k has the places that round to k, so edge k is at k + 1/2.
    const F64 guess = fma(x - axis[0], axis[2], 0.5);
    const F64 place = lesser(greater(guess, F64(0.0)), F64(Bins + 1));
    F64 shifted = place + 0x1p52;
    const Mask close = fabs(place - (shifted - 0x1p52)) >= F64(0.5 - axis[3]);
    if (any(close)) {
      const F64 edge = floor(place);
      const Mask below = x < even_edge(F64(axis[0]), F64(axis[1]), edge, F64(Bins));
      shifted = select(close, edge + select(below, F64(0x1p52), F64(0x1p52 + 1)), shifted);
    }
    return low32(bits_of(shifted));
#endif
  }
};

/// Settings: the edges.
template <i64 Bins> struct UnevenAxis {
  static constexpr i64 slots = Bins + 2;
  static constexpr i64 settings = Bins + 1;

  static TOMBOLA_INLINE U64 slot(const double* edges, F64 x) {
    return count_before<false>(Bins + 1, [&](U64 i) { return look_up(edges, i); }, x);
  }
};

/// The second axis of a histogram that has only one.
struct NoAxis {
  static constexpr i64 slots = 1;
  static constexpr i64 settings = 0;

  static TOMBOLA_INLINE U64 slot(const double* /*axis*/, F64 /*x*/) { return U64(0); }
};

template <class X, class Y> TOMBOLA_INLINE U64 slot_of(const Slots& slots, i64 item, F64 x, F64 y) {
  const U64 row = X::slot(slots.settings, x) + U64(item * X::slots);
  if constexpr (Y::slots == 1) return row;
  return widen(low32(multiply_words(low32(row), Word(Y::slots)).low)) +
         Y::slot(slots.settings + X::settings, y);
}

/// The pooled words hold a count for each slot. `SharedAt` is their place in a GPU's shared memory.
template <i64 ItemCount, class X, class Y, u64 SharedAt> class Histogram
    : public Tally<ItemCount, 1, 0, false> {
 public:
  TOMBOLA_INLINE explicit Histogram(const Slots& slots)
      : Histogram::Tally(slots), bins_(slots.pooled + 1, slots.contended) {}

  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth condition, F64 x, F64 y = 0.0) {
    const U64 slot = slot_of<X, Y>(this->slots, item, x, y);
    const Mask used = this->screen(visit, item, condition, is_nan(x) || is_nan(y));
#if defined(__CUDACC__)
    if constexpr (SharedAt + ItemCount * X::slots * Y::slots <= shared_capacity) {
      if (used) atomicAdd(this->slots.shared + SharedAt + low32(slot), 1U);
      return;
    }
#endif
    bins_.add(slot, used);
  }

  TOMBOLA_INLINE void flush() { bins_.flush(); }

 private:
  BinCounts bins_;
};

/// The pooled words hold, for each slot, exact sums of the weights and of their squares.
template <i64 ItemCount, bool Weighted, class X, class Y> class WeightedHistogram
    : public Tally<ItemCount, 2, 0, Weighted> {
 public:
  using WeightedHistogram::Tally::Tally;

  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth condition, F64 weight, F64 x,
                          F64 y = 0.0) {
    const Slots& slots = this->slots;
    const Mask used =
        this->screen(visit, item, condition, is_nan(x) || is_nan(y) || !is_finite(weight));
    this->update(item, [&](auto& share) { share.count(used_count, used); });
    const U64 slot = slot_of<X, Y>(slots, item, x, y);
    if constexpr (Weighted) weight *= visit.weight;
    for (int lane = 0; lane < lane_count; ++lane) {
      if (!lane_of(used, lane)) continue;
      const double w = lane_of(weight, lane);
      u64* const sums = slots.pooled + 1 + lane_of(slot, lane) * 2 * sum_words;
      add_exactly(sums, w, slots.contended);
      add_exactly(sums + sum_words, w * w, slots.contended);
    }
  }
};

}  // namespace tombola::outputs
