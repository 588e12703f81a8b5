// Makes, on the host, the table that digital_net.hpp reads, from Joe and Kuo's numbers (2008).
#pragma once

#include <array>
#include <bit>
#include <boost/assert.hpp>
#include <boost/random/detail/sobol_table.hpp>
#include <utility>
#include <vector>

#include "tombola/detail/digital_net.hpp"
#include "tombola/random.hpp"

namespace tombola::digital_net {

using JoeKuo = boost::random::detail::qrng_tables::sobol;

/// Bratley and Fox's recurrence, with the fractions' first bit in bit 63.
inline std::array<u64, 64> direction_numbers(int dimension) {
  std::array<u64, 64> v{};
  const u32 polynomial = dimension == 0 ? 1 : JoeKuo::polynomial(dimension - 1);
  const int degree = static_cast<int>(std::bit_width(polynomial)) - 1;
  for (int k = 0; k < 64; ++k) {
    if (dimension == 0 || k < degree) {
      v[k] = static_cast<u64>(dimension == 0 ? 1 : JoeKuo::minit(dimension - 1, k)) << (63 - k);
      continue;
    }
    v[k] = v[k - degree] >> degree;
    for (int j = 1; j <= degree; ++j) v[k] ^= test_bit(polynomial, degree - j) ? v[k - j] : 0;
  }
  return v;
}

/// Multiplies by a random lower triangular matrix with ones on its diagonal.
inline void scramble(std::array<u64, 64>& directions, Random& random) {
  std::array<u64, 64> columns{};
  for (int bit = 0; bit < 64; ++bit)
    columns[bit] = (1UL << bit) | (random.bits() & ((1UL << bit) - 1));
  for (u64& direction : directions) {
    for (u64 bits = std::exchange(direction, 0); bits != 0; bits &= bits - 1)
      direction ^= columns[lowest_bit(bits)];
  }
}

inline std::vector<u64> make_table(u64 dimensions, u64 replicates, bool scrambled, u64 seed) {
  std::vector<u64> table(replicates * table_rows * dimensions);
  for (u64 d = 0; d < dimensions; ++d) {
    const std::array<u64, 64> plain = direction_numbers(static_cast<int>(d));
    for (u64 replicate = 0; replicate < replicates; ++replicate) {
      std::array<u64, 64> directions = plain;
      Random random(seed, scramble_stream, (replicate << 40) | d);
      if (scrambled) scramble(directions, random);
      u64* const column = &table[replicate * table_rows * dimensions + d];
      for (int bit = 0; bit < 64; ++bit) column[bit * dimensions] = directions[bit];
      column[64 * dimensions] = scrambled ? random.bits() : 0;
    }
  }
  return table;
}

}  // namespace tombola::digital_net
