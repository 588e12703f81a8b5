// Bulk calls on the host's memory. `threads` is 0 for every core, and never changes a result. Wrong
// arguments throw std::invalid_argument.
#pragma once

#include <span>

#include "tombola/detail/bulk.hpp"
#include "tombola/halton.hpp"
#include "tombola/histogram.hpp"
#include "tombola/sobol.hpp"

namespace tombola::bulk {

inline constexpr ShuffleSizes host_sizes{.leaf_mean = 80'000, .leaf_capacity = 1 << 17};

void shuffle_on_host(void* items, u64 count, u64 item_bytes, u64 seed, int threads,
                     std::span<std::byte> scratch, const ShuffleSizes& sizes);

}  // namespace tombola::bulk

namespace tombola::host {

/// Writes `count` points from index `first` on, one after another. `Points` is HaltonPoints,
/// SobolPoints or PhiloxPoints, and `T` is double or float.
template <class Points, class T>
void fill_points(const Points& points, u64 first, u64 count, T* out, int threads = 0);

/// Puts items in an exactly uniform random order, which depends on `count` and `seed` alone. It needs
/// as many bytes again, and allocates them unless `scratch` has them.
template <class T>
void shuffle(T* items, u64 count, u64 seed, int threads = 0, std::span<std::byte> scratch = {}) {
  static_assert(std::is_trivially_copyable_v<T>, "items are moved as bytes");
  bulk::shuffle_on_host(items, count, sizeof(T), seed, threads, scratch, bulk::host_sizes);
}

/// Writes `count` exactly uniform permutations of 0 to n - 1, from number `first` on.
void fill_permutations(u32 n, u64 seed, u64 first, u64 count, u32* out, int threads = 0);

/// Writes `count` compositions in lexicographic order, from rank `first` on.
void fill_compositions(u32 total, u32 parts, u64 first, u64 count, u32* out, int threads = 0);

/// Sets each of `bins.size()` counts. Values that are in no bin are left out. They are doubles or
/// floats for EvenBins, and of any of the usual integer types for WholeBins.
template <class T, class Bins>
void histogram(const T* values, u64 count, const Bins& bins, u64* counts, int threads = 0);

}  // namespace tombola::host
