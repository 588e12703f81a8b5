// A long shuffle on a device: passes that send items to random buckets, and then the leaves.
//
// A pass cuts each bucket of the last into chunks of whole tiles, one for each block. Its counts
// need no item to be read, since they come from the random bits alone. Those bits depend on the
// bucket and the tile and not on the chunk, so every device gives the same order.
#pragma once

#include <cub/block/block_radix_rank.cuh>
#include <cub/device/device_scan.cuh>
#include <utility>
#include <vector>

#include "tombola/detail/device_leaves.cuh"

namespace tombola::bulk {

inline constexpr u32 pass_threads = 512;
/// A thread's buckets for one tile are the bytes of one Philox block.
inline constexpr u32 pass_steps = 16;
inline constexpr u32 pass_tile = pass_threads * pass_steps;
inline constexpr u32 most_buckets = 256;

/// The mean is seven standard deviations below the capacity.
inline constexpr ShuffleSizes device_sizes{.leaf_mean = 5600, .leaf_capacity = leaf_capacity};

struct Pass {
  Segments segments;
  u32 chunks;
  u32 buckets;
  u32 stream;
  u64 seed;
  /// By segment, bucket and chunk: the counts, and then their running sum. One more ends it.
  u64* offsets;

  __device__ u64& offset(u32 bucket) const {
    return offsets[(widen(blockIdx.x / chunks) * buckets + bucket) * chunks + blockIdx.x % chunks];
  }

  /// Calls `visit(first, size)` for each of the block's tiles.
  template <class F> __device__ __forceinline__ void each_tile(F visit) const {
    const u64 start = segments.start(blockIdx.x / chunks);
    const u64 end = segments.start(blockIdx.x / chunks + 1);
    const u64 tiles = pieces(end - start, pass_tile);
    const u64 chunk = blockIdx.x % chunks;
    const u64 stop = start + (chunk + 1) * tiles / chunks * pass_tile;
    for (u64 first = start + chunk * tiles / chunks * pass_tile; first < stop; first += pass_tile)
      visit(first, low32(lesser<u64>(end - first, pass_tile)));
  }

  /// A warp takes consecutive items, side by side.
  static __device__ u32 place(u32 k) {
    return threadIdx.x / 32 * 32 * pass_steps + k * 32 + threadIdx.x % 32;
  }

  /// Places beyond the tile's size go last.
  __device__ __forceinline__ void draw(u64 first, u32 size, u32 (&drawn)[pass_steps]) const {
    const FourWords<u32> block = RandomWords<u32>(seed, stream, first).block(threadIdx.x);
    const u32 words[] = {block.a, block.b, block.c, block.d};
#pragma unroll
    for (u32 k = 0; k < pass_steps; ++k) drawn[k] = (words[k / 4] >> (k % 4 * 8)) & (buckets - 1);
    if (size == pass_tile) return;
#pragma unroll
    for (u32 k = 0; k < pass_steps; ++k) drawn[k] = place(k) < size ? drawn[k] : most_buckets - 1;
  }
};

template <class P> __global__ void __launch_bounds__(pass_threads) count_kernel(P pass) {
  __shared__ u32 counts[most_buckets];
  if (threadIdx.x < most_buckets) counts[threadIdx.x] = 0;
  __syncthreads();
  pass.each_tile([&](u64 first, u32 size) {
    u32 drawn[pass_steps];
    pass.draw(first, size, drawn);
#pragma unroll
    for (u32 k = 0; k < pass_steps; ++k) {
      if (Pass::place(k) < size) atomicAdd(counts + drawn[k], 1);
    }
  });
  __syncthreads();
  if (threadIdx.x < pass.buckets) pass.offset(threadIdx.x) = counts[threadIdx.x];
  if (blockIdx.x == 0 && threadIdx.x == 0) pass.offsets[widen(gridDim.x) * pass.buckets] = 0;
}

using TileRank = cub::BlockRadixRankMatchEarlyCounts<pass_threads, 8, false>;

struct OwnDigit {
  __device__ u32 Digit(u32 bucket) const { return bucket; }
};

template <class T> struct PassMemory {
  TileRank::TempStorage rank;
  Staged<T> staged[pass_tile];
  unsigned char bucket[pass_tile];
  /// For each bucket, its first rank in the tile, and where it would put an item of rank 0.
  u32 starts[most_buckets];
  u64 targets[most_buckets];
};

template <class T> __global__ void __launch_bounds__(pass_threads, 2)
    scatter_kernel(const T* __restrict__ from, T* __restrict__ to, Pass pass) {
  PassMemory<T>& memory = *dynamic_shared<PassMemory<T>>();
  const u32 own = threadIdx.x;
  u64 next = own < pass.buckets ? pass.offset(own) : 0;
  pass.each_tile([&](u64 first, u32 size) {
    Staged<T> items[pass_steps];
#pragma unroll
    for (u32 k = 0; k < pass_steps; ++k) {
      if constexpr (is_staged<T>) items[k] = from[first + lesser(Pass::place(k), size - 1)];
      if constexpr (!is_staged<T>) items[k] = Pass::place(k);
    }
    u32 drawn[pass_steps];
    int ranks[pass_steps];
    int start[1];
    pass.draw(first, size, drawn);
    TileRank(memory.rank).RankKeys(drawn, ranks, OwnDigit(), start);
    if (own < most_buckets) {
      memory.starts[own] = start[0];
      memory.targets[own] = next - start[0];
    }
#pragma unroll
    for (u32 k = 0; k < pass_steps; ++k) {
      memory.staged[ranks[k]] = items[k];
      memory.bucket[ranks[k]] = drawn[k];
    }
    __syncthreads();
    if (own < most_buckets)
      next += (own + 1 < most_buckets ? memory.starts[own + 1] : pass_tile) - start[0];
#pragma unroll
    for (u32 k = 0; k < pass_steps; ++k) {
      const u32 i = k * pass_threads + threadIdx.x;
      if (i >= size) break;
      T* const target = to + (memory.targets[memory.bucket[i]] + i);
      if constexpr (is_staged<T>) *target = memory.staged[i];
      if constexpr (!is_staged<T>) *target = from[first + memory.staged[i]];
    }
    __syncthreads();
  });
}

/// A shuffle's passes, with their parts of the scratch memory.
template <class T> class DeviceShuffle {
 public:
  DeviceShuffle(u64 count, u64 seed, const ShuffleSizes& sizes, Carver& carver)
      : sizes_(sizes), seed_(seed), leaves_{nullptr, 0, count} {
    constexpr u64 enough_blocks = 4096;
    for (int bits = sizes.bits_for(count); bits > 0; bits -= sizes.first_bits(bits)) {
      const u64 chunks = pieces(lesser(enough_blocks, pieces(count, 2 * pass_tile)), leaf_count_);
      const u32 buckets = 1U << sizes.first_bits(bits);
      const u64 offsets = leaf_count_ * chunks * buckets + 1;
      const Pass pass{leaves_, low32(chunks),
                      buckets, low32(bucket_streams + passes_.size()),
                      seed,    carver.take<u64>(offsets)};
      passes_.emplace_back(pass, low32(leaf_count_ * chunks));
      leaves_ = {pass.offsets, pass.chunks, count};
      leaf_count_ *= buckets;
      std::size_t bytes = 0;
      check_cuda(cub::DeviceScan::ExclusiveSum(nullptr, bytes, pass.offsets, offsets));
      scan_bytes_ = greater(scan_bytes_, bytes);
    }
    scan_ = carver.take<std::byte>(scan_bytes_);
    spare_ = carver.take<T>(passes_.empty() && is_staged<T> ? 0 : count);
  }

  void run(T* items, cudaStream_t stream) const {
    T* here = items;
    T* other = spare_;
    for (const auto& [pass, blocks] : passes_) {
      launch(count_kernel<Pass>, {blocks, pass_threads, 0, stream}, pass);
      std::size_t bytes = scan_bytes_;
      check_cuda(cub::DeviceScan::ExclusiveSum(scan_, bytes, pass.offsets,
                                               widen(blocks) * pass.buckets + 1, stream));
      launch(scatter_kernel<T>, {blocks, pass_threads, sizeof(PassMemory<T>), stream}, here, other,
             pass);
      std::swap(here, other);
    }
    T* const to = is_staged<T> ? items : other;
    launch(leaf_kernel<T>, {low32(leaf_count_), leaf_threads, sizeof(LeafMemory<T>), stream}, here,
           to, leaves_, seed_, low32(sizes_.leaf_capacity), sizes_.key_mask);
    if (to == items) return;
    check_cuda(
        cudaMemcpyAsync(items, to, leaves_.count * sizeof(T), cudaMemcpyDeviceToDevice, stream));
  }

 private:
  ShuffleSizes sizes_;
  u64 seed_;
  /// Each with its number of blocks.
  std::vector<std::pair<Pass, u32>> passes_;
  Segments leaves_;
  u64 leaf_count_ = 1;
  std::byte* scan_ = nullptr;
  std::size_t scan_bytes_ = 0;
  T* spare_ = nullptr;
};

template <class T> u64 device_shuffle_bytes(u64 count, const ShuffleSizes& sizes) {
  Carver carver;
  [[maybe_unused]] const DeviceShuffle<ItemOf<T>> measured(count, 0, sizes, carver);
  return carver.bytes();
}

template <class T> void shuffle_on_device(T* items, u64 count, u64 seed,
                                          std::span<std::byte> scratch, cudaStream_t stream,
                                          const ShuffleSizes& sizes) {
  static_assert(std::is_trivially_copyable_v<T>, "items are moved as bytes");
  if (count < 2) return;
  Carver carver(scratch);
  const DeviceShuffle<ItemOf<T>> shuffle(count, seed, sizes, carver);
  require_argument(carver.bytes() <= scratch.size(),
                   "scratch is smaller than shuffle_scratch says");
  shuffle.run(reinterpret_cast<ItemOf<T>*>(items), stream);
}

}  // namespace tombola::bulk
