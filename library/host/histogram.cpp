// Histograms on the host: the bins of a batch of values in vectors, and then the increments.
#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>

#include "library/host/support.hpp"

namespace tombola {

struct EvenBinsInBulk {
  template <class T> static TOMBOLA_INLINE void find(const T* values, u64 count, EvenBins bins,
                                                     u32* __restrict found) {
    u64 close = 0;
    for (u64 i = 0; i < count; ++i) close |= bins.guess(values[i], found[i]) ? 1 : 0;
    if (close == 0) return;
    // All of them against the edges themselves, which is still a loop of vectors.
    for (u64 i = 0; i < count; ++i) found[i] = bins.judge(values[i]);
  }
};

namespace bulk {
namespace {

constexpr u64 batch = 256;

template <class T> TOMBOLA_VECTORISED void find_bins(const T* values, u64 count, EvenBins bins,
                                                     u32* __restrict found) {
  EvenBinsInBulk::find(values, count, bins, found);
}

template <class T> TOMBOLA_VECTORISED void find_bins(const T* values, u64 count, WholeBins bins,
                                                     u32* __restrict found) {
  for (u64 i = 0; i < count; ++i) found[i] = bins(values[i]);
}

/// With few bins, neighbouring values go to different copies of the counters, so that an increment
/// need not wait for the last. Each copy has one more, for what is outside.
template <u64 Copies, class T, class Bins>
void count_values(const T* values, u64 count, const Bins& bins, u32* counters) {
  std::array<u32, batch> found;
  for (u64 done = 0; done < count; done += batch) {
    const u64 size = lesser(batch, count - done);
    find_bins(values + done, size, bins, found.data());
    std::fill(found.begin() + size, found.end(), bins.size());
    for (u64 i = 0; i < size; i += 8) {
      __builtin_prefetch(values + done + i + 2 * batch);
      TOMBOLA_UNROLL(8)
      for (u64 k = 0; k < 8; ++k) ++counters[widen(found[i + k]) * Copies + k % Copies];
    }
  }
}

}  // namespace
}  // namespace bulk

template <class T, class Bins>
void host::histogram(const T* values, u64 count, const Bins& bins, u64* counts, int threads) {
  using namespace bulk;
  const u64 size = bins.size();
  const u64 copies = size <= 1024 ? 4 : 1;
  const u64 workers = threads_for(threads, count, greater<u64>(2 * size, 1 << 16));
  const u64 share = count / workers + 1;
  std::vector<std::vector<u32>> own(workers, std::vector<u32>((size + 1) * copies));
  std::fill_n(counts, size, 0);
  std::mutex adding;
  in_pieces(count, share, workers, [&](u64 first, u64 length) {
    std::vector<u32>& counters = own[first / share];
    constexpr u64 most = 1U << 31;
    for (u64 done = 0; done < length; done += most) {
      (copies == 4 ? count_values<4, T, Bins>
                   : count_values<1, T, Bins>)(values + first + done, lesser(most, length - done),
                                               bins, counters.data());
      const std::scoped_lock lock(adding);
      for (u64 k = 0; k < copies; ++k) {
        for (u64 bin = 0; bin < size; ++bin)
          counts[bin] += std::exchange(counters[bin * copies + k], 0);
      }
    }
  });
}

template void host::histogram(const float*, u64, const EvenBins&, u64*, int);
template void host::histogram(const double*, u64, const EvenBins&, u64*, int);
template void host::histogram(const char*, u64, const WholeBins&, u64*, int);
template void host::histogram(const long long*, u64, const WholeBins&, u64*, int);
template void host::histogram(const unsigned long long*, u64, const WholeBins&, u64*, int);
template void host::histogram(const std::int8_t*, u64, const WholeBins&, u64*, int);
template void host::histogram(const std::int16_t*, u64, const WholeBins&, u64*, int);
template void host::histogram(const std::int32_t*, u64, const WholeBins&, u64*, int);
template void host::histogram(const std::int64_t*, u64, const WholeBins&, u64*, int);
template void host::histogram(const std::uint8_t*, u64, const WholeBins&, u64*, int);
template void host::histogram(const std::uint16_t*, u64, const WholeBins&, u64*, int);
template void host::histogram(const std::uint32_t*, u64, const WholeBins&, u64*, int);
template void host::histogram(const std::uint64_t*, u64, const WholeBins&, u64*, int);

}  // namespace tombola
