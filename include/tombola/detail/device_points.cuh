// Points to memory. A block fills a tile of up to 32 dimensions; each thread keeps to one dimension
// and strides through the points, so that it can step from one coordinate to its next.
#pragma once

#include "tombola/detail/device_support.cuh"
#include "tombola/halton.hpp"
#include "tombola/sobol.hpp"

namespace tombola::bulk {

inline constexpr u32 fill_threads = 256;
inline constexpr u32 fill_steps = 64;
inline constexpr u32 fill_width = 32;

/// How many points a block takes at each step: a power of two.
TOMBOLA_INLINE u32 fill_stride(u32 width) {
  u32 stride = fill_threads;
  while (stride * width > fill_threads) stride /= 2;
  return stride;
}

struct FillPlace {
  /// The tile's first point.
  u64 first;
  u32 row;
  u32 stride;
  u32 column;
  int dimension;
  bool active;
};

/// Every thread of the block constructs a cursor, and only active ones call `next`.
template <class Points, bool Tabled> class Cursor {
 public:
  __device__ Cursor(const Points& points, const FillPlace& place)
      : points_(points), place_(place) {}
  __device__ double next() {
    place_.first += place_.stride;
    return points_(place_.first - place_.stride + place_.row, place_.dimension);
  }

 private:
  Points points_;
  FillPlace place_;
};

template <> class Cursor<SobolPoints, true> {
 public:
  __device__ Cursor(const SobolPoints& points, const FillPlace& place)
      : state_(points.detail),
        index_(place.first + place.row),
        fraction_(place.active ? fraction_at(state_, 0, index_, place.dimension) : 0),
        stride_(place.stride),
        dimension_(place.dimension) {}
  __device__ double next() {
    const double u = digital_net::to_unit(fraction_, state_.one);
    index_ += stride_;
    fraction_ ^= change_at(state_, 0, index_, stride_, dimension_);
    return u;
  }

 private:
  digital_net::State state_;
  u64 index_;
  u64 fraction_;
  u32 stride_;
  int dimension_;
};

/// The block first works out, side by side, the few high terms that its tile needs.
template <bool Tabled> class Cursor<HaltonPoints, Tabled> {
 public:
  __device__ Cursor(const HaltonPoints& points, const FillPlace& place)
      : state_(&points.detail), dimension_(place.dimension) {
    using radical_inverse::least_low_size;
    __shared__ double highs[fill_threads * fill_steps / least_low_size + 2 * fill_width];
    if (place.active) {
      const radical_inverse::Dimension& d = state_->dimensions[dimension_];
      size_ = d.low_size;
      terms_ = d.low_terms < 0 ? nullptr : state_->table + d.low_terms;
      double* const own = highs + place.column * (place.stride * fill_steps / least_low_size + 2);
      const u32 start = low32(place.first % size_);
      // In line, since a call to `high_term` would spill registers.
      using HighTerms = radical_inverse::HighTerms<Tabled>;
      for (u32 k = place.row; k * size_ < start + place.stride * fill_steps; k += place.stride)
        own[k] = HighTerms(*state_, 0, dimension_, place.first / size_ + k).get();
      high_ = own + (start + place.row) / size_;
      low_ = (start + place.row) % size_;
      high_step_ = place.stride / size_;
      low_step_ = place.stride % size_;
    }
    __syncthreads();
  }

  __device__ __forceinline__ double next() {
    const double u = (Tabled || terms_ != nullptr ? __ldg(terms_ + low_)
                                                  : low_term(*state_, 0, dimension_, low_)) +
                     *high_;
    low_ += low_step_;
    high_ += high_step_ + (low_ >= size_ ? 1 : 0);
    low_ -= low_ >= size_ ? size_ : 0;
    return u;
  }

 private:
  const radical_inverse::State* state_;
  const double* terms_ = nullptr;
  const double* high_ = nullptr;
  int dimension_;
  u32 size_ = 0;
  u32 low_ = 0;
  u32 low_step_ = 0;
  u32 high_step_ = 0;
};

template <class Points, bool Tabled, class T> __global__ void __launch_bounds__(fill_threads)
    fill_kernel(const __grid_constant__ Points points, u64 first, u64 count, T* out) {
  const u32 width = lesser<u32>(points.dimensions, fill_width);
  const u32 stride = fill_stride(width);
  const u64 tile = widen(blockIdx.x) * stride * fill_steps;
  const u32 row = threadIdx.x / width;
  const u32 column = threadIdx.x % width;
  const int dimension = static_cast<int>(blockIdx.y * fill_width + column);
  const bool active = row < stride && dimension < points.dimensions;
  Cursor<Points, Tabled> cursor(points, {first + tile, row, stride, column, dimension, active});
  if (!active) return;
  const u32 rows = low32(lesser<u64>(count - tile, stride * fill_steps));
  T* place = out + (tile + row) * points.dimensions + dimension;
#pragma unroll 8
  for (u32 at = row; at < rows; at += stride, place += stride * points.dimensions)
    *place = narrowed<T>(cursor.next());
}

template <class Points, class T>
void fill_on_device(const Points& points, u64 first, u64 count, T* out, cudaStream_t stream) {
  require_argument(points.dimensions >= 1 && points.dimensions <= (1 << 20),
                   "points have from 1 to 2^20 dimensions");
  if (count == 0) return;
  const u32 stride = fill_stride(lesser<u32>(points.dimensions, fill_width));
  const dim3 blocks(pieces(count, stride * fill_steps), pieces(points.dimensions, fill_width));
  auto kernel = fill_kernel<Points, true, T>;
  if constexpr (same_type<Points, HaltonPoints>) {
    if (!points.detail.tabled) kernel = fill_kernel<Points, false, T>;
  }
  launch(kernel, {blocks, fill_threads, 0, stream}, points, first, count, out);
}

}  // namespace tombola::bulk
