// Halton's walkers on a GPU. A warp holds consecutive points, so its threads share their high terms.
#pragma once

#include "samplers/common/radical_walk_state.hpp"

namespace tombola::radical_walk {

/// For a few dimensions, all in tables. The 32 threads hold the next 32 high terms of each
/// dimension between them, so a thread whose lowest group wraps takes its new term from a
/// neighbour, and the warp never parts ways.
template <u32... LowSizes> class TableWalker {
  static constexpr int dimensions = sizeof...(LowSizes);

 public:
  __device__ TableWalker(const State& state, const Block& block)
      : points_(&state.points),
        table_(points_->table + block.replicate * points_->replicate_size),
        first_(points_->start + block.first_point),
        replicate_(block.replicate) {
    // Hides how the address was made, or the compiler would make it again for every read.
    asm("" : "+l"(table_));
  }

  __device__ __forceinline__ StoredCoordinates<dimensions> next(const Visit& /*visit*/) {
    constexpr u32 sizes[] = {LowSizes...};
    if (steps_left_ == 0) refill();
    --steps_left_;
    __syncwarp();  // Or the compiler allows for a parted warp, and copies each shuffled word.
    StoredCoordinates<dimensions> point;
    u32 place = 0;
    TOMBOLA_UNROLL(32)
    for (int d = 0; d < dimensions; place += sizes[d++] + overhang) {
      // The wraps so far are in the cursor's low bits, which are all that the shuffle reads.
      // Before the end, the difference is huge: the lesser of the two is one instruction.
      cursor_[d] = ::min(cursor_[d], cursor_[d] + 1 - (sizes[d] << 8));
      point.values[d] = __ldg(table_ + (cursor_[d] >> 8) + place) +
                        __shfl_sync(whole_warp, highs_[d], cursor_[d]);
      cursor_[d] += group_size << 8;
    }
    return point;
  }

 private:
  __device__ __forceinline__ void refill() {
    constexpr u32 sizes[] = {LowSizes...};
    u32 least = ~0U;
    TOMBOLA_UNROLL(32)
    for (int d = 0; d < dimensions; ++d) {
      cursor_[d] = (low32(first_ % sizes[d]) + thread_in_group()) << 8;
      highs_[d] = high_term<true>(*points_, replicate_, d, first_ / sizes[d] + thread_in_group());
      least = lesser(least, sizes[d]);
    }
    steps_left_ = 31 * least / group_size;
    first_ += steps_left_ * group_size;
  }

  const radical_inverse::State* points_;
  const double* table_;
  u64 first_;
  u32 replicate_;
  u32 steps_left_ = 0;
  u32 cursor_[dimensions];
  double highs_[dimensions];
};

/// For any dimensions. At each step a thread finds the high terms of every 32nd dimension, and the
/// others ask it for them.
template <int Dimensions> class Walker {
 public:
  __device__ Walker(const State& state, const Block& block)
      : state_(&state),
        first_(state.points.start + block.first_point - group_size),
        replicate_(block.replicate) {}

  __device__ __forceinline__ const Walker& next(const Visit& /*visit*/) {
    first_ += group_size;
    const radical_inverse::State& points = state_->points;
    TOMBOLA_UNROLL(1)  // Or it takes every register.
    for (int d = thread_in_group(); d < Dimensions; d += group_size) {
      const u32 size = points.dimensions[d].low_size;
      const u64 high = first_ / size;
      Share& share = shares_[d / group_size];
      share.low = low32(first_ - high * size);
      share.high_term = high_term(points, replicate_, d, high);
      if (share.low + group_size > size) share.wrapped = high_term(points, replicate_, d, high + 1);
    }
    __syncwarp();
    return *this;
  }

  __device__ __forceinline__ double operator[](i64 dimension) const {
    const int d = static_cast<int>(dimension);
    // A model may read a coordinate in a branch that only some threads take.
    if (__activemask() != whole_warp || !__all_sync(whole_warp, d == __shfl_sync(whole_warp, d, 0)))
      return alone(*state_, replicate_, first_ + thread_in_group(), d);
    const radical_inverse::State& points = state_->points;
    const Dimension& own = points.dimensions[d];
    const Share& share = shares_[d / group_size];
    const u32 first_low = __shfl_sync(whole_warp, share.low, d);
    u32 low = first_low + thread_in_group();
    double high = __shfl_sync(whole_warp, share.high_term, d);
    if (first_low + group_size > own.low_size) {
      const double wrapped = __shfl_sync(whole_warp, share.wrapped, d);
      if (low >= own.low_size) high = wrapped;
      if (low >= own.low_size) low -= own.low_size;
    }
    if (own.low_terms >= 0)
      return __ldg(points.table + replicate_ * points.replicate_size + own.low_terms + low) + high;
    const double lows = computed_lows(*state_, replicate_, d,
                                      state_->lowest_digits[replicate_ * Dimensions + d], low);
    return lows + high;
  }

 private:
  /// Of one dimension: the first thread's lowest group, and the high term before and after a wrap.
  struct Share {
    u32 low;
    double high_term;
    double wrapped;
  };

  static __device__ __noinline__ double alone(const State& state, u32 replicate, u64 index, int d) {
    return coordinate_at(state.points, replicate, index, d);
  }

  const State* state_;
  u64 first_;
  u32 replicate_;
  Share shares_[(Dimensions + group_size - 1) / group_size];
};

}  // namespace tombola::radical_walk
