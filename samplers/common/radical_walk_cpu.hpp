// Halton's walkers on a CPU. The lanes hold consecutive points, so their lowest terms are one load.
#pragma once

#include "samplers/common/radical_walk_state.hpp"

namespace tombola::radical_walk {

/// For a few dimensions, all in tables. Some lowest group wraps at every third step or so, which no
/// processor can predict. So a stretch of steps is planned at once, as addresses to load from.
template <u32... LowSizes> class TableWalker {
 public:
  TableWalker(const State& state, const Block& block)
      : table_(state.points.table + block.replicate * state.points.replicate_size) {
    const u64 index = state.points.start + block.first_point;
    for (int d = 0; d < dimensions; ++d) {
      low_[d] = low32(index % sizes[d]);
      high_[d] = HighTerms<true>(state.points, block.replicate, d, index / sizes[d]);
    }
  }

  struct Coordinates {
    const TableWalker* walker;
    i64 step;

    TOMBOLA_INLINE F64 operator[](i64 d) const {
      return load_lanes(walker->lows_at_[d][step]) + load_lanes(walker->highs_at_[d][step]);
    }
  };

  TOMBOLA_INLINE Coordinates next(const Visit& /*visit*/) {
    if (any(step_ == stretch)) plan();
    return {this, step_++};
  }

 private:
  static constexpr int dimensions = sizeof...(LowSizes);
  static constexpr u32 sizes[] = {LowSizes...};
  static constexpr int stretch = 128;
  static constexpr u32 stretch_points = stretch * lane_count;

  static TOMBOLA_INLINE void store_addresses(const double** to, const double* first, F64 places) {
    const U64 addresses = U64(reinterpret_cast<u64>(first)) + (small_to_bits(places) << 3);
    __builtin_memcpy(static_cast<void*>(to), &addresses, sizeof(addresses));
  }

  TOMBOLA_OUTLINE void plan() {
    step_ = 0;
    const double* lows = table_;
    F64* highs = highs_;
    for (int d = 0; d < dimensions; lows += sizes[d++] + overhang) {
      // Here each lane works out one step.
      const double size = sizes[d];
      F64 place = fma(small_to_double(place_in_group()), lane_count, low_[d]);
      for (int step = 0; step < stretch; step += lane_count, place += lane_count * lane_count) {
        const F64 wraps = floor((place + 0.5) * (1 / size));
        const F64 low = fma(wraps, -size, place);
        const F64 past_wrap = greater(low + (lane_count - size), F64(0.0));
        store_addresses(lows_at_[d] + step, lows, low);
        store_addresses(highs_at_[d] + step, lane_start(highs, 0),
                        fma(wraps, lane_count, past_wrap));
      }
      HighTerms<true> high = high_[d];
      u32 low = low_[d] + stretch_points;
      for (; low >= sizes[d]; low -= sizes[d], high.advance()) *highs++ = high.get();
      *highs++ = high.get();
      high_[d] = high;
      low_[d] = low;
    }
  }

  const double* table_;
  i64 step_ = stretch;
  /// Where the next stretch starts.
  u32 low_[dimensions];
  HighTerms<true> high_[dimensions];
  /// Each high term of the stretch in all lanes. A step that wraps loads across two neighbours.
  F64 highs_[((stretch_points / LowSizes + 2) + ...)];
  const double* lows_at_[dimensions][stretch];
  const double* highs_at_[dimensions][stretch];
};

/// For any dimensions.
template <int Dimensions> class Walker {
 public:
  Walker(const State& state, const Block& block) : state_(&state), replicate_(block.replicate) {
    const radical_inverse::State& points = state.points;
    const double* const table = points.table + replicate_ * points.replicate_size;
    const u64 index = points.start + block.first_point;
    for (int d = 0; d < Dimensions; ++d) {
      const Dimension& dimension = points.dimensions[d];
      const u32 size = dimension.low_size;
      cursors_[d] = {.terms = dimension.low_terms < 0 ? nullptr : table + dimension.low_terms,
                     .low = low32(index % size),
                     .size = size,
                     .high = index / size,
                     .high_term = high_term(points, replicate_, d, index / size)};
    }
  }

  TOMBOLA_INLINE StoredCoordinates<Dimensions> next(const Visit& /*visit*/) {
    StoredCoordinates<Dimensions> point;
    for (int d = 0; d < Dimensions; ++d) point.values[d] = next_of(d);
    return point;
  }

 private:
  struct Cursor {
    const double* terms;
    u32 low;
    u32 size;
    u64 high;
    double high_term;
  };

  TOMBOLA_INLINE F64 next_of(int d) {
    Cursor& cursor = cursors_[d];
    const F64 lows = cursor.terms != nullptr ? load_lanes(cursor.terms + cursor.low) : computed(d);
    cursor.low += lane_count;
    if (cursor.low < cursor.size) return lows + cursor.high_term;
    const double earlier = cursor.high_term;
    cursor.low -= cursor.size;
    cursor.high_term = high_term(state_->points, replicate_, d, ++cursor.high);
    const Mask before_wrap = place_in_group() < U64(lane_count - cursor.low);
    return lows + select(before_wrap, F64(earlier), F64(cursor.high_term));
  }

  TOMBOLA_INLINE F64 computed(int d) const {
    const U64 size(cursors_[d].size);
    const U64 low = place_in_group() + U64(cursors_[d].low);
    return computed_lows(*state_, replicate_, d, state_->lowest_digits[replicate_ * Dimensions + d],
                         select(low < size, low, low - size));
  }

  const State* state_;
  u32 replicate_;
  Cursor cursors_[Dimensions];
};

}  // namespace tombola::radical_walk
