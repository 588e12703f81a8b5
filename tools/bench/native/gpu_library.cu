// The library's bulk calls and NVIDIA's peers, for gpu_library.py to call on torch's memory.
#include <thrust/execution_policy.h>
#include <thrust/random.h>
#include <thrust/shuffle.h>

#include <cub/block/block_merge_sort.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/warp/warp_merge_sort.cuh>

#include "tombola/device.cuh"

using namespace tombola;

namespace {

/// Enough for every call, ours and the peers'.
std::span<std::byte> scratch() {
  static const device::Buffer buffer(u64{3} << 30);
  return buffer;
}

/// Hands thrust the scratch, in place of cudaMalloc.
struct CachedScratch {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    used += (bytes + 255) / 256 * 256;
    return reinterpret_cast<char*>(scratch().data() + scratch().size() - used);
  }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) {}

  std::size_t used = 0;
};

/// `Threads` threads sort a row's positions by random 32-bit keys, `Each` to a thread.
template <int Threads, int Each> __global__ void sort_rows(u32 n, u64 count, u32* out) {
  using Sort =
      std::conditional_t<(Threads > 32), cub::BlockMergeSort<u32, Threads, Each, u32>,
                         cub::WarpMergeSort<u32, Each, (Threads > 32 ? 32 : Threads), u32>>;
  __shared__ typename Sort::TempStorage storage[128 / Threads];
  const u64 row = (blockIdx.x * 128UL + threadIdx.x) / Threads;
  const u32 first = threadIdx.x % Threads * Each;
  RandomWords<u32> random(1, first, row);
  u32 keys[Each];
  u32 places[Each];
#pragma unroll
  for (int k = 0; k < Each; ++k) {
    keys[k] = first + k < n ? random.word() >> 1 : ~0U;
    places[k] = first + k;
  }
  Sort(storage[threadIdx.x / Threads]).Sort(keys, places, [](u32 a, u32 b) { return a < b; });
#pragma unroll
  for (int k = 0; k < Each; ++k) {
    if (first + k < n && row < count) out[row * n + first + k] = places[k];
  }
}

}  // namespace

extern "C" {

void halton(double* out, u64 count) {
  static const Halton points(8, 1);
  static const device::Buffer table(points.table());
  device::fill_points(points.points(table.data()), 0, count, out);
}

void shuffle(u32* items, u64 count) { device::shuffle(items, count, 1, scratch()); }

void thrust_shuffle(const u32* items, u32* out, u64 count) {
  CachedScratch cached;
  thrust::shuffle_copy(thrust::cuda::par_nosync(cached), items, items + count, out,
                       thrust::default_random_engine(1));
}

void permutations(u32* out, u64 n, u64 count) { device::fill_permutations(n, 1, 0, count, out); }

void cub_permutations(u32* out, u64 n, u64 count) {
  if (n <= 8) return sort_rows<1, 8><<<(count + 127) / 128, 128>>>(n, count, out);
  if (n <= 104) return sort_rows<8, 13><<<(count + 15) / 16, 128>>>(n, count, out);
  sort_rows<128, 8><<<count, 128>>>(n, count, out);
}

void histogram(const float* values, u64 count, u64 bins, u64* counts) {
  device::histogram(values, count, EvenBins(bins, 0, 1), counts, scratch());
}

/// False if CUB would need more scratch than there is.
bool cub_histogram(const float* values, u64 count, u64 bins, u32* counts) {
  const auto call = [&](void* memory, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(memory, bytes, values, counts,
                                               static_cast<int>(bins + 1), 0.0F, 1.0F,
                                               static_cast<int>(count));
  };
  std::size_t bytes = 0;
  call(nullptr, bytes);
  return bytes <= scratch().size() && call(scratch().data(), bytes) == cudaSuccess;
}
}
