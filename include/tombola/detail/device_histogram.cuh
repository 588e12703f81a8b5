// Histograms on a device. Bins that fit in shared memory are counted there.
#pragma once

#include "tombola/detail/device_tiles.cuh"

namespace tombola::bulk {

/// With a word for each bin, and one for what is outside, nothing needs checking.
template <class T, class Bins> __global__ void __launch_bounds__(count_threads)
    few_bins_kernel(Packets<T> values, const __grid_constant__ Bins bins, u64* counts) {
  u32* const own = dynamic_shared<u32>();
  for (u32 bin = threadIdx.x; bin <= bins.size(); bin += count_threads) own[bin] = 0;
  __syncthreads();
  values.each([&](T x) { atomicAdd(own + bins(x), 1); });
  __syncthreads();
  for (u32 bin = threadIdx.x; bin < bins.size(); bin += count_threads) {
    if (own[bin] != 0) add_count(counts + bin, own[bin]);
  }
}

template <class T, class Bins> __global__ void __launch_bounds__(count_threads)
    packed_bins_kernel(Packets<T> values, const __grid_constant__ Bins bins, u64* counts) {
  BlockHistogram histogram(dynamic_shared<u32>(), bins.size(), counts);
  values.each([&](T x) { histogram.add(bins(x)); });
  histogram.flush();
}

template <class T, class Bins>
void histogram_on_device(const T* values, u64 count, const Bins& bins, u64* counts,
                         std::span<std::byte> scratch, cudaStream_t stream) {
  Carver carver(scratch);
  SortedTiles sorted = carve_tiles(count, bins.size(), carver);
  require_argument(carver.bytes() <= scratch.size(),
                   "scratch is smaller than histogram_scratch says");
  check_cuda(cudaMemsetAsync(counts, 0, bins.size() * sizeof(u64), stream));
  if (count == 0) return;
  const u32 blocks = lesser<u64>(multiprocessors(), pieces(count, sort_tile));
  if (const u64 bytes = (bins.size() + 1UL) * 4; bytes <= most_shared_bytes()) {
    return launch(few_bins_kernel<T, Bins>, {blocks, count_threads, bytes, stream},
                  Packets(values, count), bins, counts);
  }
  if (sorted.tiles == 0) {
    return launch(packed_bins_kernel<T, Bins>,
                  {blocks, count_threads, BlockHistogram::shared_bytes(bins.size()), stream},
                  Packets(values, count), bins, counts);
  }
  for (u64 done = 0; done < count; done += sort_batch) {
    const u64 batch = lesser(count - done, sort_batch);
    sorted.tiles = pieces(batch, sort_tile);
    check_cuda(cudaMemsetAsync(sorted.totals, 0, sorted.parts * sizeof(u32), stream));
    launch(sort_tiles_kernel<T, Bins>,
           {blocks, count_threads, sort_tile * 2 + sorted.parts * 4, stream},
           Packets(values + done, batch), bins, sorted, counts);
    // A slice should hold many more values than the bins that it has to clear and flush.
    const u32 slice_values = greater<u64>(batch / blocks * 9 / 16, 2U << sorted.low_bits);
    launch(count_parts_kernel<SortedTiles>,
           {low32(sorted.parts + batch / slice_values), count_threads,
            BlockHistogram::shared_bytes(1U << sorted.low_bits), stream},
           sorted, slice_values, bins.size(), counts);
  }
}

}  // namespace tombola::bulk
