// The last step of a long shuffle on a device: a block puts one leaf in order of random keys.
#pragma once

#include <cub/block/block_scan.cuh>

#include "tombola/detail/device_support.cuh"

namespace tombola::bulk {

/// Any item, as the widest words that its alignment allows.
template <class Word, u64 Bytes> struct Item {
  Word words[Bytes / sizeof(Word)];
};
template <class T> using ItemOf = Item<
    std::conditional_t<
        alignof(T) >= 8, u64,
        std::conditional_t<alignof(T) == 4, u32,
                           std::conditional_t<alignof(T) == 2, unsigned short, unsigned char>>>,
    sizeof(T)>;

/// Small items pass through shared memory; of larger ones, only their places do.
template <class T> inline constexpr bool is_staged = sizeof(T) <= 8;
template <class T> using Staged = std::conditional_t<is_staged<T>, T, unsigned short>;

/// The buckets of one depth: where each begins, and after them where the last ends.
struct Segments {
  /// Null at depth 0, whose one bucket is everything.
  const u64* starts;
  u32 stride;
  u64 count;

  __device__ u64 start(u64 segment) const {
    return starts != nullptr ? starts[segment * stride] : segment * count;
  }
};

inline constexpr u32 leaf_threads = 512;
inline constexpr u32 leaf_steps = 12;
inline constexpr u32 leaf_capacity = leaf_threads * leaf_steps;
inline constexpr int cell_bits = 13;
/// Few cells have more.
inline constexpr u32 usual_entries = 4;
/// With 31 bits, the sign of a difference compares two entries.
inline constexpr u32 most_entry = 0x7fffffff;
inline constexpr int place_bits = 13;
inline constexpr u32 place_mask = (1U << place_bits) - 1;

/// A key's first bits name a cell. Each cell lists its entries: the key's next bits, then the item's
/// place. An item's rank is its cell's start, plus the entries there that come before its own.
template <class T> union LeafMemory {
  struct {
    u32 cells[1 << cell_bits];
    u32 entries[leaf_capacity];
  } keys;
  Staged<T> staged[leaf_capacity];
};

/// The rank within a cell where keys tie: they go on with further random bits until they differ.
__device__ __forceinline__ u32 rank_among_ties(const u32* entries, u32 count, u32 own, u64 seed,
                                               u64 start) {
  u32 rank = 0;
#pragma unroll 1
  for (u32 k = 0; k < count; ++k) {
    u32 ours = own >> place_bits;
    u32 theirs = entries[k] >> place_bits;
    const auto more = [&](u32 entry, u32 block) {
      return RandomWords<u32>(seed, mending_stream, start + (entry & place_mask)).block(block).a;
    };
    for (u32 block = 0; ours == theirs && entries[k] != own; ++block) {
      ours = more(own, block);
      theirs = more(entries[k], block);
    }
    rank += theirs < ours ? 1 : 0;
  }
  return rank;
}

/// For a leaf that is too large for shared memory, which is rarer than one in 10^12.
template <class T>
__device__ __noinline__ void shuffle_alone(const T* from, T* to, u64 size, Random random) {
  for (u64 i = 0; i < size; ++i) {
    const T item = from[i];
    const u64 j = random.below(i + 1);
    to[i] = to[j];
    to[j] = item;
  }
}

/// Turns each cell's count into its start, with the count in the upper half.
__device__ __forceinline__ void scan_cells(u32* cells) {
  using Scan = cub::BlockScan<u32, leaf_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  constexpr u32 vectors = (1 << cell_bits) / leaf_threads / 4;
  // Any order of the cells will do, and this one has no bank conflicts.
  uint4* const own = reinterpret_cast<uint4*>(cells) + threadIdx.x;
  uint4 counts[vectors];
  u32 start = 0;
  for (u32 k = 0; k < vectors; ++k) {
    counts[k] = own[k * leaf_threads];
    start += counts[k].x + counts[k].y + counts[k].z + counts[k].w;
  }
  Scan(storage).ExclusiveSum(start, start);
  const auto packed = [&](u32 count) {
    start += count;
    return (start - count) | (count << 16);
  };
  for (u32 k = 0; k < vectors; ++k)
    own[k * leaf_threads] = {packed(counts[k].x), packed(counts[k].y), packed(counts[k].z),
                             packed(counts[k].w)};
}

/// `from` may be `to` only if items are staged.
template <class T> __global__ void __launch_bounds__(leaf_threads, 2)
    leaf_kernel(const T* from, T* to, Segments leaves, u64 seed, u32 capacity, u32 key_mask) {
  const u64 start = leaves.start(blockIdx.x);
  const u64 size = leaves.start(blockIdx.x + 1) - start;
  from += start;
  to += start;
  if (size > capacity) {
    if (threadIdx.x == 0) shuffle_alone(from, to, size, Random(seed, mending_stream, start));
    return;
  }
  LeafMemory<T>& memory = *dynamic_shared<LeafMemory<T>>();
  u32* const cells = memory.keys.cells;
  u32* const entries = memory.keys.entries;
  const auto each_item = [&, count = low32(size)](auto step) __attribute__((always_inline)) {
#pragma unroll
    for (u32 k = 0; k < leaf_steps; ++k) {
      if (k % 3 == 0 && k * leaf_threads >= count) break;
      if (k * leaf_threads + threadIdx.x < count) step(k, k * leaf_threads + threadIdx.x);
    }
  };

  for (u32 i = threadIdx.x; i < (1 << cell_bits) / 4; i += leaf_threads)
    reinterpret_cast<uint4*>(cells)[i] = {};
  __syncthreads();
  const RandomWords<u32> random(seed, leaf_stream, start);
  FourWords<u32> words{};
  u32 keys[leaf_steps] = {};
  u32 ranks[leaf_steps] = {};
  each_item([&](u32 k, u32 i) {
    if (k % 4 == 0) words = random.block(i);
    keys[k] = (k % 4 == 0   ? words.a
               : k % 4 == 1 ? words.b
               : k % 4 == 2 ? words.c
                            : words.d) &
              key_mask;
    ranks[k] = atomicAdd(cells + (keys[k] >> (32 - cell_bits)), 1);
  });
  __syncthreads();
  scan_cells(cells);
  __syncthreads();
  each_item([&](u32 k, u32 i) {
    const u32 cell = cells[keys[k] >> (32 - cell_bits)];
    keys[k] = ((keys[k] << place_bits) & most_entry) | i;
    entries[(cell & 0xffff) + ranks[k]] = keys[k];
    ranks[k] = cell;
  });
  __syncthreads();
  u32 tied = 0;
  each_item([&](u32 k, u32 /*i*/) {
    const u32 count = ranks[k] >> 16;
    u32 rank = ranks[k] & 0xffff;
    u32 last_alike = rank;
    const u32* const cell = entries + rank;
#pragma unroll
    for (u32 e = 0; e < usual_entries; ++e) {
      const u32 other = e < count ? cell[e] : most_entry;
      rank += (other - (keys[k] & ~place_mask)) >> 31;
      last_alike += (other - (keys[k] | place_mask) - 1) >> 31;
    }
    const bool settled = count <= usual_entries && last_alike == rank + 1;
    tied |= settled ? 0 : 1U << k;
    ranks[k] = settled ? rank : ranks[k];
  });
  // One copy of the rare step for ties and full cells, which takes its item from the registers by selection.
  for (; tied != 0; tied &= tied - 1) {
    const u32 which = lowest_bit(tied);
    u32 key = 0;
    u32 cell = 0;
#pragma unroll
    for (u32 k = 0; k < leaf_steps; ++k) {
      key = k == which ? keys[k] : key;
      cell = k == which ? ranks[k] : cell;
    }
    const u32 rank =
        (cell & 0xffff) + rank_among_ties(entries + (cell & 0xffff), cell >> 16, key, seed, start);
#pragma unroll
    for (u32 k = 0; k < leaf_steps; ++k) ranks[k] = k == which ? rank : ranks[k];
  }

  Staged<T> items[leaf_steps];
  each_item([&](u32 k, u32 i) {
    if constexpr (is_staged<T>) items[k] = from[i];
    if constexpr (!is_staged<T>) items[k] = i;
  });
  __syncthreads();
  each_item([&](u32 k, u32 /*i*/) { memory.staged[ranks[k]] = items[k]; });
  __syncthreads();
  each_item([&](u32 /*k*/, u32 i) {
    if constexpr (is_staged<T>) to[i] = memory.staged[i];
    if constexpr (!is_staged<T>) to[i] = from[memory.staged[i]];
  });
}

}  // namespace tombola::bulk
