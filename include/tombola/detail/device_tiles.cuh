// Histograms whose bins do not fit in shared memory. Each tile of values is first sorted by the high
// bits of its bins; a block then counts one such part, from many tiles, in shared memory.
#pragma once

#include <cub/block/block_scan.cuh>

#include "tombola/detail/device_packets.cuh"
#include "tombola/histogram.hpp"

namespace tombola::bulk {

inline constexpr u32 sort_steps = 16;
inline constexpr u32 sort_tile = count_threads * sort_steps;
/// Values are sorted this many at a time, which bounds the scratch memory.
inline constexpr u64 sort_batch = 1 << 28;

struct SortedTiles {
  /// For each tile, the low bits of its values' bins, part after part.
  unsigned short* lows;
  /// For each tile, where each part starts, and where the last ends.
  unsigned short* starts;
  /// For each part, its values in all tiles.
  u32* totals;
  u32 parts;
  u32 tiles;
  int low_bits;
};

/// A thread looks after this many parts, which is enough for 2^26 bins of 14 low bits.
inline constexpr u32 parts_each = 4;
using PartScan = cub::BlockScan<u32, count_threads, cub::BLOCK_SCAN_WARP_SCANS>;

template <class T, class Bins> __global__ void __launch_bounds__(count_threads)
    sort_tiles_kernel(Packets<T> values, const __grid_constant__ Bins bins, SortedTiles sorted,
                      u64* counts) {
  __shared__ PartScan::TempStorage scan;
  constexpr u32 packets_each = sort_steps / Packet<T>::size;
  auto* const lows = dynamic_shared<unsigned short>();
  u32* const starts = reinterpret_cast<u32*>(lows + sort_tile);
  values.each_loose([&](T x) {
    if (bins(x) < bins.size()) add_count(counts + bins(x), 1);
  });
  Packet<T> read[packets_each];
  const auto packet_of = [](u64 tile, u32 k) {
    return (tile * packets_each + k) * count_threads + threadIdx.x;
  };
  const auto read_tile = [&](u64 tile) {
#pragma unroll
    for (u32 k = 0; k < packets_each; ++k) {
      if (packet_of(tile, k) < values.packets) read[k] = values[packet_of(tile, k)];
    }
  };
  u32 totals[parts_each] = {};
  read_tile(blockIdx.x);
  for (u64 tile = blockIdx.x; tile < sorted.tiles; tile += gridDim.x) {
    for (u32 part = threadIdx.x; part < sorted.parts; part += count_threads) starts[part] = 0;
    __syncthreads();
    // To save registers: each value's part and its rank there in one word, and two bins in another.
    u32 places[sort_steps];
    u32 pairs[sort_steps / 2] = {};
#pragma unroll
    for (u32 k = 0; k < sort_steps; ++k) {
      const bool exists = packet_of(tile, k / Packet<T>::size) < values.packets;
      const u32 bin =
          exists ? bins(read[k / Packet<T>::size].values[k % Packet<T>::size]) : bins.size();
      const u32 part = bin >> sorted.low_bits;
      places[k] = bin < bins.size() ? (part << 16) + atomicAdd(starts + part, 1) : ~0U;
      pairs[k / 2] |= (bin & 0xffff) << (k % 2 * 16);
    }
    read_tile(tile + gridDim.x);
    __syncthreads();
    u32 sizes[parts_each];
    u32 start = 0;
#pragma unroll
    for (u32 k = 0; k < parts_each; ++k) {
      const u32 part = threadIdx.x * parts_each + k;
      sizes[k] = part < sorted.parts ? starts[part] : 0;
      totals[k] += sizes[k];
      start += sizes[k];
    }
    PartScan(scan).ExclusiveSum(start, start);
    unsigned short* const listed = sorted.starts + tile * (sorted.parts + 1);
#pragma unroll
    for (u32 k = 0; k < parts_each; ++k) {
      const u32 part = threadIdx.x * parts_each + k;
      if (part >= sorted.parts) break;
      listed[part] = starts[part] = start;
      start += sizes[k];
      if (part + 1 == sorted.parts) listed[part + 1] = start;
    }
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < sort_steps; ++k) {
      if (places[k] != ~0U)
        lows[starts[places[k] >> 16] + (places[k] & 0xffff)] = pairs[k / 2] >> (k % 2 * 16);
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < sort_tile / 8; i += count_threads)
      reinterpret_cast<uint4*>(sorted.lows + tile * sort_tile)[i] =
          reinterpret_cast<uint4*>(lows)[i];
  }
#pragma unroll
  for (u32 k = 0; k < parts_each; ++k) {
    if (totals[k] != 0) atomicAdd(sorted.totals + threadIdx.x * parts_each + k, totals[k]);
  }
}

struct Slice {
  u32 part;
  u32 first_tile;
  u32 end_tile;
};

/// Each part is cut into slices of about `slice_values`, one for each block, so that a crowded part
/// is shared out too. A block that is left over gets no tiles.
__device__ __forceinline__ Slice slice_of_block(const SortedTiles& sorted, u32 slice_values) {
  __shared__ PartScan::TempStorage scan;
  __shared__ Slice own;
  if (threadIdx.x == 0) own = {};
  u32 slices[parts_each];
  u32 firsts[parts_each];
  for (u32 k = 0; k < parts_each; ++k) {
    const u32 part = threadIdx.x * parts_each + k;
    slices[k] = part < sorted.parts ? (sorted.totals[part] + slice_values - 1) / slice_values : 0;
  }
  PartScan(scan).ExclusiveSum(slices, firsts);
  for (u32 k = 0; k < parts_each; ++k) {
    const u32 slice = blockIdx.x - firsts[k];
    if (slice >= slices[k]) continue;
    own = {threadIdx.x * parts_each + k, slice * sorted.tiles / slices[k],
           (slice + 1) * sorted.tiles / slices[k]};
  }
  __syncthreads();
  return own;
}

template <class Tiles> __global__ void __launch_bounds__(count_threads)
    count_parts_kernel(Tiles sorted, u32 slice_values, u32 bins, u64* counts) {
  const Slice slice = slice_of_block(sorted, slice_values);
  if (slice.first_tile == slice.end_tile) return;
  const u32 first_bin = slice.part << sorted.low_bits;
  const u32 low_mask = (1U << sorted.low_bits) - 1;
  BlockHistogram histogram(dynamic_shared<u32>(), lesser(bins - first_bin, low_mask + 1),
                           counts + first_bin);
  // A tile's run goes to about as many threads as it has packets.
  using Lows = Packet<unsigned short>;
  u32 team = 1;
  while (team < 128 && 2 * team * Lows::size * sorted.tiles < sorted.totals[slice.part]) team *= 2;
  for (u64 tile = slice.first_tile + threadIdx.x / team; tile < slice.end_tile;
       tile += count_threads / team) {
    const unsigned short* const listed = sorted.starts + tile * (sorted.parts + 1) + slice.part;
    const u32 start = listed[0];
    const u32 size = listed[1] - start;
    const Lows* const lows = reinterpret_cast<const Lows*>(sorted.lows + tile * sort_tile);
    for (u32 i = start / Lows::size + threadIdx.x % team; i * Lows::size < start + size;
         i += team) {
      const Lows read = lows[i];
#pragma unroll
      for (u32 k = 0; k < Lows::size; ++k) {
        if (i * Lows::size + k - start < size) histogram.add(read.values[k] & low_mask);
      }
    }
  }
  histogram.flush();
}

/// No tiles if the bins fit in shared memory.
inline SortedTiles carve_tiles(u64 count, u32 bins, Carver& carver) {
  if (BlockHistogram::shared_bytes(bins) <= most_shared_bytes()) return {};
  int low_bits = 16;
  while (BlockHistogram::shared_bytes(1U << low_bits) + 1024 > most_shared_bytes()) --low_bits;
  const u64 tiles = pieces(lesser(count, sort_batch), sort_tile);
  const u64 parts = pieces(bins, 1U << low_bits);
  return {carver.take<unsigned short>(tiles * sort_tile),
          carver.take<unsigned short>(tiles * (parts + 1)),
          carver.take<u32>(parts),
          low32(parts),
          low32(tiles),
          low_bits};
}

}  // namespace tombola::bulk
