// Points, permutations and compositions to the host's memory.
#include <array>

#include "library/host/support.hpp"

namespace tombola::bulk {
namespace {

/// Points are made this many at a time, so that what is being written stays in the cache.
constexpr u64 tile = 256;

template <class T> void fill_tile(const HaltonPoints& points, u64 first, u64 count, T* out) {
  const radical_inverse::State& state = points.detail;
  for (int d = 0; d < points.dimensions; ++d) {
    const u32 size = state.dimensions[d].low_size;
    for (u64 i = 0; i < count;) {
      const double high = high_term(state, 0, d, (first + i) / size);
      for (u32 low = (first + i) % size; low < size && i < count; ++low, ++i)
        out[i * points.dimensions + d] = narrowed<T>(low_term(state, 0, d, low) + high);
    }
  }
}

template <class T>
TOMBOLA_VECTORISED void fill_tile(const SobolPoints& points, u64 first, u64 count, T* out) {
  const digital_net::State state = points.detail;
  std::array<u64, digital_net::JoeKuo::max_dimension> fractions;
  for (u64 d = 0; d < state.dimensions; ++d) fractions[d] = fraction_at(state, 0, first, d);
  for (u64 i = 0; i < count; ++i, out += state.dimensions) {
    for (u64 d = 0; d < state.dimensions; ++d) {
      out[d] = narrowed<T>(digital_net::to_unit(fractions[d], state.one));
      fractions[d] ^= change_at(state, 0, first + i + 1, 1, d);
    }
  }
}

template <class T>
TOMBOLA_VECTORISED void fill_tile(const PhiloxPoints& points, u64 first, u64 count, T* out) {
  std::array<u32, 4 * tile> words;
  const u64 dimensions = points.dimensions;
  for (u64 d = 0; d < dimensions; ++d) {
    if (d % 2 == 0)
      philox_blocks(points.seed, coordinate_stream, d / 2, first, count, words.data());
    const u32* const pairs = &words[d % 2 * 2 * count];
    for (u64 i = 0; i < count; ++i)
      out[i * dimensions + d] = narrowed<T>(unit_interval(pairs[i], pairs[count + i]));
  }
}

}  // namespace
}  // namespace tombola::bulk

namespace tombola::host {

using namespace bulk;

template <class Points, class T>
void fill_points(const Points& points, u64 first, u64 count, T* out, int threads) {
  require_argument(points.dimensions >= 1, "points have one dimension or more");
  const u64 dimensions = points.dimensions;
  in_pieces(count, tile, threads_for(threads, count * dimensions), [&](u64 row, u64 rows) {
    fill_tile(points, first + row, rows, out + row * dimensions);
  });
}

template void fill_points(const HaltonPoints&, u64, u64, double*, int);
template void fill_points(const HaltonPoints&, u64, u64, float*, int);
template void fill_points(const SobolPoints&, u64, u64, double*, int);
template void fill_points(const SobolPoints&, u64, u64, float*, int);
template void fill_points(const PhiloxPoints&, u64, u64, double*, int);
template void fill_points(const PhiloxPoints&, u64, u64, float*, int);

void fill_permutations(u32 n, u64 seed, u64 first, u64 count, u32* out, int threads) {
  if (n == 0) return;
  in_pieces(count, 4096 / n + 1, threads_for(threads, count * n), [&](u64 start, u64 rows) {
    for (u64 row = start; row < start + rows; ++row)
      write_permutation(seed, first + row, n, out + row * n);
  });
}

void fill_compositions(u32 total, u32 parts, u64 first, u64 count, u32* out, int threads) {
  check_compositions(total, parts, first, count);
  in_pieces(count, 16 * composition_run, threads_for(threads, count * parts),
            [&](u64 row, u64 rows) {
              write_compositions(total, parts, first + row, rows, out + row * parts);
            });
}

}  // namespace tombola::host
