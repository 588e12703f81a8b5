// The library's bulk calls on vectors, so that one test serves the host and a device.
#pragma once

#include <vector>

#include "tombola/halton.hpp"
#include "tombola/histogram.hpp"
#include "tombola/host.hpp"
#include "tombola/sobol.hpp"

namespace tombola::test {

/// An item that is too large, and of too odd a size, for any fast path.
struct Parcel {
  u32 number;
  unsigned char rest[72];
};

/// A histogram is of the values after the first `skipped`, so that they need not be aligned.
struct HostCalls {
  static constexpr bool on_device = false;

  template <class T, class Table>
  static std::vector<T> points(const Table& table, u64 first, u64 count) {
    return filled<T>(table.points(), first, count);
  }
  template <class T, class Points>
  static std::vector<T> filled(const Points& view, u64 first, u64 count) {
    std::vector<T> out(count * view.dimensions, -1);
    host::fill_points(view, first, count, out.data());
    return out;
  }
  static std::vector<double> random_points(PhiloxPoints view, u64 first, u64 count) {
    return filled<double>(view, first, count);
  }

  template <class T> static void shuffle(std::vector<T>& items, u64 seed) {
    host::shuffle(items.data(), items.size(), seed);
  }
  /// Row k of `n` items is shuffled with seed k.
  template <class T>
  static void shuffle_rows(std::vector<T>& items, u64 n, const bulk::ShuffleSizes& sizes) {
    for (u64 row = 0; row * n < items.size(); ++row)
      bulk::shuffle_on_host(&items[row * n], n, sizeof(T), row, 1, {}, sizes);
  }

  static std::vector<u32> permutations(u32 n, u64 seed, u64 first, u64 count) {
    std::vector<u32> out(count * n, ~0U);
    host::fill_permutations(n, seed, first, count, out.data());
    return out;
  }
  static std::vector<u32> compositions(u32 total, u32 parts, u64 first, u64 count) {
    std::vector<u32> out(count * parts, ~0U);
    host::fill_compositions(total, parts, first, count, out.data());
    return out;
  }

  template <class T, class Bins>
  static std::vector<u64> histogram(const std::vector<T>& values, u64 skipped, const Bins& bins) {
    std::vector<u64> counts(bins.size(), 99);
    host::histogram(values.data() + skipped, values.size() - skipped, bins, counts.data());
    return counts;
  }
};

/// Defined, for the types that the tests use, in device_calls.cu.
struct DeviceCalls {
  static constexpr bool on_device = true;

  template <class T, class Table>
  static std::vector<T> points(const Table& table, u64 first, u64 count);
  static std::vector<double> random_points(PhiloxPoints view, u64 first, u64 count);
  template <class T> static void shuffle(std::vector<T>& items, u64 seed);
  template <class T>
  static void shuffle_rows(std::vector<T>& items, u64 n, const bulk::ShuffleSizes& sizes);
  static std::vector<u32> permutations(u32 n, u64 seed, u64 first, u64 count);
  static std::vector<u32> compositions(u32 total, u32 parts, u64 first, u64 count);
  template <class T, class Bins>
  static std::vector<u64> histogram(const std::vector<T>& values, u64 skipped, const Bins& bins);

  /// `use_each_piece` for numbers from 0, in a kernel.
  static std::vector<u64> pieces(const Halton& halton, const Sobol& sobol, u64 count);
};

inline constexpr u64 piece_words = 24;

}  // namespace tombola::test
