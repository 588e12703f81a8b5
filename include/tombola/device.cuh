// Bulk calls on a GPU's memory. Each only queues work on its stream, on the current device: none
// allocates, copies to or from the host, or waits. Wrong arguments throw std::invalid_argument, and
// CUDA's errors std::runtime_error.
#pragma once

#include <memory>

#include "tombola/detail/device_histogram.cuh"
#include "tombola/detail/device_points.cuh"
#include "tombola/detail/device_rows.cuh"
#include "tombola/detail/device_shuffle.cuh"

namespace tombola::device {

/// Device memory that is freed with it, to use as scratch again and again. Any other will do too.
class Buffer {
 public:
  explicit Buffer(std::size_t bytes) : size_(bytes) {
    void* address = nullptr;
    bulk::check_cuda(cudaMalloc(&address, bytes));
    memory_.reset(address);
  }
  /// A copy of host memory, such as the table of a Halton or a Sobol.
  explicit Buffer(std::span<const std::byte> bytes) : Buffer(bytes.size()) {
    bulk::check_cuda(cudaMemcpy(data(), bytes.data(), size_, cudaMemcpyHostToDevice));
    bulk::check_cuda(cudaStreamSynchronize(nullptr));
  }

  std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  std::size_t size() const { return size_; }
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for its memory as scratch.
  operator std::span<std::byte>() const { return {data(), size_}; }

 private:
  struct Free {
    void operator()(void* address) const { cudaFree(address); }
  };

  std::unique_ptr<void, Free> memory_;
  std::size_t size_;
};

/// Writes `count` points from index `first` on, one after another, as doubles or floats. The points'
/// table must be on the device.
template <class Points, class T> void fill_points(const Points& points, u64 first, u64 count,
                                                  T* out, cudaStream_t stream = nullptr) {
  bulk::fill_on_device(points, first, count, out, stream);
}

/// The bytes of scratch that `shuffle` needs: a little more than the items' own.
template <class T> std::size_t shuffle_scratch(u64 count) {
  return bulk::device_shuffle_bytes<T>(count, bulk::device_sizes);
}

/// Puts items in an exactly uniform random order, which depends on `count` and `seed` alone.
template <class T> void shuffle(T* items, u64 count, u64 seed, std::span<std::byte> scratch,
                                cudaStream_t stream = nullptr) {
  bulk::shuffle_on_device(items, count, seed, scratch, stream, bulk::device_sizes);
}

/// Writes `count` exactly uniform permutations of 0 to n - 1, from number `first` on.
inline void fill_permutations(u32 n, u64 seed, u64 first, u64 count, u32* out,
                              cudaStream_t stream = nullptr) {
  bulk::permutations_on_device(n, seed, first, count, out, stream);
}

/// Writes `count` compositions in lexicographic order, from rank `first` on.
inline void fill_compositions(u32 total, u32 parts, u64 first, u64 count, u32* out,
                              cudaStream_t stream = nullptr) {
  bulk::check_compositions(total, parts, first, count);
  if (count == 0) return;
  constexpr u32 threads = 128;
  bulk::launch(bulk::compositions_kernel<u32>,
               {low32(bulk::pieces(count, threads * bulk::composition_run)), threads, 0, stream},
               total, parts, first, count, out);
}

/// The bytes of scratch that `histogram` needs: none if the bins fit in shared memory, and else
/// about two for each value, up to 2^28 values.
template <class Bins> std::size_t histogram_scratch(u64 count, const Bins& bins) {
  bulk::Carver carver;
  bulk::carve_tiles(count, bins.size(), carver);
  return carver.bytes();
}

/// Sets each of `bins.size()` counts. Values that are in no bin are left out.
template <class T, class Bins> void histogram(const T* values, u64 count, const Bins& bins,
                                              u64* counts, std::span<std::byte> scratch,
                                              cudaStream_t stream = nullptr) {
  bulk::histogram_on_device(values, count, bins, counts, scratch, stream);
}

}  // namespace tombola::device
