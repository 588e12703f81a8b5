// Bins, for the host and for kernels, and a histogram in a thread block's shared memory.
#pragma once

#include <cmath>
#include <type_traits>

#include "tombola/detail/edges.hpp"
#include "tombola/detail/require.hpp"

namespace tombola {

/// Each whole number from 0 to size - 1 is its own bin.
class WholeBins {
 public:
  explicit WholeBins(u64 size) : size_(low32(size)) {
    require_argument(size >= 1 && size <= (1 << 26), "a histogram has from 1 to 2^26 bins");
  }

  TOMBOLA_INLINE u32 size() const { return size_; }
  /// The bin of `x`, or size() if it has none.
  template <class T> TOMBOLA_INLINE u32 operator()(T x) const {
    static_assert(std::is_integral_v<T>, "WholeBins takes whole numbers; use EvenBins");
    return static_cast<u64>(x) < size_ ? static_cast<u32>(x) : size_;
  }

 private:
  u32 size_;
};

/// `x` is in bin k when edge(k) <= x < edge(k + 1), exactly as in an experiment's histogram.
class EvenBins {
 public:
  EvenBins(u64 size, double low, double high)
      : size_(WholeBins(size).size()),
        low_(low),
        width_(high - low),
        scale_(size_ / width_),
        surely_inside_(0.5 - edge_margin(low, high, size_)) {
    require_argument(low < high && std::isfinite(width_ * size_),
                     "the bins' range must be finite, with low below high");
    require_argument(surely_inside_ > 0.25,
                     "these bins are too narrow to tell apart so far from zero");
  }

  TOMBOLA_INLINE u32 size() const { return size_; }
  TOMBOLA_INLINE double edge(u32 k) const { return even_edge<double>(low_, width_, k, size_); }
  /// The bin of `x`, or size() if it is outside or NaN.
  TOMBOLA_INLINE u32 operator()(double x) const {
    u32 bin = 0;
    return guess(x, bin) ? judge_seldom(*this, x) : bin;
  }

 private:
  friend struct EvenBinsInBulk;

  /// Adding this rounds a number to a whole one, which then stands in the low bits.
  static constexpr double rounder = 0x1.8p52;

  TOMBOLA_INLINE u32 whole_in(double rounded, u32 most) const {
    const u64 bits = bits_of(rounded);
    return bits >> 32 == bits_of(rounder) >> 32 ? lesser(low32(bits), most) : most;
  }
  /// Returns whether `x` is so near an edge that only the edge itself can tell.
  TOMBOLA_INLINE bool guess(double x, u32& bin) const {
    const double from_middle = (x - low_) * scale_ - 0.5;
    const double rounded = from_middle + rounder;
    bin = whole_in(rounded, size_);
    return ::fabs(from_middle - (rounded - rounder)) >= surely_inside_;
  }
  TOMBOLA_INLINE u32 judge(double x) const {
    const u32 nearest = whole_in((x - low_) * scale_ + rounder, size_ + 1);
    const double at = even_edge<double>(low_, width_, static_cast<int>(nearest), size_);
    return lesser(x < at ? nearest - 1 : nearest, size_);
  }
  static TOMBOLA_OUTLINE u32 judge_seldom(const EvenBins& bins, double x) { return bins.judge(x); }

  u32 size_;
  double low_;
  double width_;
  double scale_;
  /// How far from a bin's middle, in bins, a guess can be trusted.
  double surely_inside_;
};

#if defined(__CUDACC__)

/// Counts in shared memory, two 16-bit counters to a word. What overflows goes straight to `counts`.
/// Every thread of the block must construct it and flush it.
class BlockHistogram {
 public:
  static constexpr __host__ __device__ u64 shared_bytes(u32 bins) { return (bins + 1UL) / 2 * 4; }

  /// `shared` has shared_bytes(bins), and `counts` is in global memory.
  __device__ BlockHistogram(void* shared, u32 bins, u64* counts)
      : words_(static_cast<u32*>(shared)), counts_(counts), bins_(bins) {
    for (u32 i = thread(); 2 * i < bins; i += threads()) words_[i] = 0;
    __syncthreads();
  }

  /// A bin of `bins` or more is left out. A thread may add fewer than 2^32 values.
  __device__ __forceinline__ void add(u32 bin) {
    in_crowded_ += bin == crowded_ ? 1 : 0;
    const u32 one = 1 + bin % 2 * 0xffff;
    const u32 before = bin != crowded_ && bin < bins_ ? atomicAdd(words_ + bin / 2, one) : 0;
    if ((~before & (one * 0xff)) == 0) look_closer(bin, before);
  }

  /// Adds the block's counts to `counts`. Call it once, at the end.
  __device__ void flush() {
    leave_crowded();
    __syncthreads();
    for (u32 bin = thread(); bin < bins_; bin += threads()) {
      const u32 count = (words_[bin / 2] >> (bin % 2 * 16)) & 0xffff;
      if (count != 0) add_to(counts_ + bin, count);
    }
  }

 private:
  static __device__ u32 thread() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  }
  static __device__ u32 threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static __device__ void add_to(u64* count, u64 x) {
    atomicAdd(reinterpret_cast<unsigned long long*>(count), x);
  }

  __device__ __forceinline__ void leave_crowded() {
    if (in_crowded_ != 0 && crowded_ < bins_) add_to(counts_ + crowded_, in_crowded_);
    in_crowded_ = 0;
  }

  /// At every 256th count of a bin. Unless its last choice has proved good, the thread counts this bin
  /// by itself from now on, so that a crowded one stalls nothing.
  __device__ __forceinline__ void look_closer(u32 bin, u32 before) {
    if (in_crowded_ < 16) {
      leave_crowded();
      crowded_ = bin;
    }
    if (((before >> (bin % 2 * 16)) & 0xffff) != 0xffff) return;
    add_to(counts_ + bin, 0x10000);
    // A low counter's carry has gone into its neighbour, and may have wrapped that too.
    if (bin % 2 == 0 && bin + 1 < bins_) add_to(counts_ + bin + 1, before == ~0U ? 0xffff : ~0UL);
  }

  u32* words_;
  u64* counts_;
  u32 bins_;
  u32 crowded_ = ~0U;
  u32 in_crowded_ = 0;
};

#endif

}  // namespace tombola
