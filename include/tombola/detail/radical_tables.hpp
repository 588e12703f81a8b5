// Makes, on the host, the tables that radical_inverse.hpp reads.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "tombola/detail/radical_inverse.hpp"

namespace tombola::radical_inverse {

inline constexpr int most_dimensions = 10'000;

inline std::vector<u32> primes(std::size_t count) {
  std::vector<u32> found;
  for (u32 n = 2; found.size() < count; ++n) {
    bool prime = true;
    for (std::size_t k = 0; prime && k < found.size() && found[k] * found[k] <= n; ++k)
      prime = n % found[k] != 0;
    if (prime) found.push_back(n);
  }
  return found;
}

/// With groups of digits whose tables fit the cache.
inline std::vector<Dimension> dimensions_of(const std::vector<u32>& bases) {
  const auto power_up_to = [](u64 base, u64 limit) {
    u64 power = base;
    while (power * base <= limit) power *= base;
    return low32(power);
  };
  constexpr u64 most_low_size = (least_low_size - 1) * (least_low_size - 1);
  std::vector<Dimension> dimensions;
  for (const u32 base : bases)
    dimensions.push_back({base, power_up_to(base, most_low_size), power_up_to(base, 64), 0, 0, 0});
  return dimensions;
}

/// Upper groups enough for any 64-bit index.
inline int upper_levels(const Dimension& d) {
  int levels = 0;
  for (u64 high = ~0UL / d.low_size; high != 0; high /= d.upper_size) ++levels;
  return levels;
}

/// Early dimensions get tables, until these take 32 MB. Returns the size of a replicate's part.
inline u64 lay_out(std::vector<Dimension>& dimensions, u64 replicates) {
  const i64 budget = static_cast<i64>((1 << 21) / replicates);
  i64 size = 0;
  for (Dimension& d : dimensions) {
    d.low_terms =
        size + d.low_size <= budget ? std::exchange(size, size + d.low_size + overhang) : -1;
  }
  for (Dimension& d : dimensions) {
    const i64 terms = i64{upper_levels(d)} * d.upper_size;
    d.upper_terms =
        d.base < 256 && size + terms <= 2 * budget ? std::exchange(size, size + terms) : -1;
  }
  for (Dimension& d : dimensions) d.rests = std::exchange(size, size + upper_levels(d) + 2) + 1;
  return size;
}

inline bool are_tabled(const std::vector<Dimension>& dimensions) {
  return std::ranges::all_of(
      dimensions, [](const Dimension& d) { return d.low_terms >= 0 && d.upper_terms >= 0; });
}

inline void fill_tables(const State& state, u32 replicate, int dimension, double* table) {
  const Dimension& d = state.dimensions[dimension];
  // Each position's permutation, listed as far as it is needed.
  std::vector<std::vector<u32>> listed(80);
  const auto permute = [&](int position, u32 digit) {
    std::vector<u32>& known = listed[position];
    while (state.scramble && known.size() <= digit) {
      known.push_back(
          low32(digit_permutation(state, d.base, replicate, dimension, position)(known.size())));
    }
    return state.scramble ? known[digit] : digit;
  };
  for (u32 low = 0; d.low_terms >= 0 && low < d.low_size + overhang; ++low) {
    table[d.low_terms + low] = term(d, 0, low % d.low_size, permute);
  }
  // The last rest keeps a scrambled coordinate above 0, and the cap before the first keeps any below 1.
  const int levels = upper_levels(d);
  table[d.rests - 1] = 1.0 / d.low_size - 0x1p-52;
  table[d.rests + levels] = state.scramble ? 0x1p-66 : 0;
  for (int level = levels - 1; level >= 0; --level) {
    table[d.rests + level] = term(d, level + 1, 0, permute) + table[d.rests + level + 1];
    for (u32 value = 0; d.upper_terms >= 0 && value < d.upper_size; ++value) {
      table[d.upper_terms + i64{level} * d.upper_size + value] = term(d, level + 1, value, permute);
    }
  }
}

}  // namespace tombola::radical_inverse
