// Many permutations or compositions to memory, a thread to a row.
#pragma once

#include <bit>

#include "tombola/detail/device_support.cuh"

namespace tombola::bulk {

inline constexpr u32 staging_threads = 256;

struct Staging {
  u32 n;
  /// Multiplying by this divides by n exactly, since a block's items times n are below 2^32.
  u32 reciprocal;
  /// Of one block.
  u32 rows;
  /// Between rows, in items: an odd number of words, to spread them over the banks.
  u32 pitch;
};

/// Rows are made in shared memory, in the narrowest type that holds their items, and then copied
/// out side by side.
template <class Narrow> __global__ void __launch_bounds__(staging_threads, 4)
    staged_permutations_kernel(Staging staging, u64 seed, u64 first, u64 count, u32* out) {
  const auto [n, reciprocal, most_rows, pitch] = staging;
  Narrow* const staged = dynamic_shared<Narrow>();
  const u64 start = widen(blockIdx.x) * most_rows;
  const u32 rows = low32(lesser<u64>(count - start, most_rows));
  for (u32 row = threadIdx.x; row < rows; row += staging_threads)
    write_permutation(seed, first + start + row, n, staged + row * pitch);
  __syncthreads();
  out += start * n;
#pragma unroll 8
  for (u32 i = threadIdx.x; i < rows * n; i += staging_threads)
    out[i] = staged[i + __umulhi(i, reciprocal) * (pitch - n)];
}

template <class T>
__global__ void permutations_kernel(u32 n, u64 seed, u64 first, u64 count, T* out) {
  const u64 row = widen(blockIdx.x) * blockDim.x + threadIdx.x;
  if (row < count) write_permutation(seed, first + row, n, out + row * n);
}

inline void permutations_on_device(u32 n, u64 seed, u64 first, u64 count, u32* out,
                                   cudaStream_t stream) {
  if (n == 0 || count == 0) return;
  const u32 width = n <= 256 ? 1 : 2;
  const u64 row_bytes = (pieces(widen(n) * width, 4) | 1) * 4;
  // Four blocks to a multiprocessor, or three of long rows, so that some draw while others write.
  const u64 fitting = (most_shared_bytes() / (width == 1 ? 4 : 3) - 1024) / row_bytes;
  const u32 rows =
      fitting < 32 ? fitting : lesser<u64>(std::bit_floor(fitting), 8 * staging_threads);
  if (n == 1 || rows < 2) {
    return launch(permutations_kernel<u32>, {low32(pieces(count, 64)), 64, 0, stream}, n, seed,
                  first, count, out);
  }
  launch(width == 1 ? staged_permutations_kernel<unsigned char>
                    : staged_permutations_kernel<unsigned short>,
         {low32(pieces(count, rows)), staging_threads, rows * row_bytes, stream},
         Staging{n, ~0U / n + 1, rows, low32(row_bytes / width)}, seed, first, count, out);
}

template <class T>
__global__ void compositions_kernel(u32 total, u32 parts, u64 first, u64 count, T* out) {
  const u64 row = (widen(blockIdx.x) * blockDim.x + threadIdx.x) * composition_run;
  if (row >= count) return;
  write_compositions(total, parts, first + row, lesser(count - row, composition_run),
                     out + row * parts);
}

}  // namespace tombola::bulk
