/*
tombola: 1
sampler: sobol
summary: Sobol's quasi-random points.
manual: |
  Joe and Kuo's direction numbers (2008), in Gray-code order, for up to 3,667 dimensions. Scrambling
  is Matousek's random linear matrix and a digital shift. The points are most even when each
  replicate is a power of two long.
parameters:
  scramble: {default: true, about: whether to scramble the bits}
  start: {default: 0, about: the index of the first point}
points: scrambled
scrambled_if: scramble
traits: [powers_of_two]
has: [prepare]
*/
#pragma once

#include "tombola/plugin.hpp"

#if defined(TOMBOLA_HOST)
#include <array>
#include <boost/assert.hpp>
#include <boost/random/detail/sobol_table.hpp>
#endif

namespace tombola::plugins::sobol {

/// A replicate's table has a row for each bit of the index and a last for the shift, and a column
/// for each dimension.
inline constexpr u64 table_rows = 65;

struct State {
  const u64* table;
  u64 dimensions;
  u64 start;
  /// Less than 1 by half a unit, if points must be strictly inside (0, 1).
  double one;

  TOMBOLA_INLINE const u64* row(u32 replicate, int bit) const {
    return table + (replicate * table_rows + bit) * dimensions;
  }
};

template <class B> TOMBOLA_INLINE auto to_unit(B fraction, double one) {
  return from_bits((fraction >> 12) | B(0x3ffUL << 52)) - one;
}

inline u64 fraction_at(const State& state, u32 replicate, u64 index, i64 dimension) {
  u64 fraction = state.row(replicate, 64)[dimension];
  for (u64 gray = index ^ (index >> 1); gray != 0; gray &= gray - 1)
    fraction ^= state.row(replicate, lowest_bit(gray))[dimension];
  return fraction;
}

inline double coordinate(const State& state, Point point, int dimension) {
  return to_unit(fraction_at(state, point.replicate, state.start + point.index, dimension),
                 state.one);
}

/// Moving every lane on by a group of 2^s points flips bit s - 1 of the Gray code and one higher bit.
/// On a CPU that must be the same for all lanes, so the first point is a multiple of the group.
template <int Dimensions> class Walker {
 public:
  TOMBOLA_INLINE Walker(const State& state, const Block& block)
      : state_(&state),
        index_(state.start + block.first_point + thread_in_group()),
        replicate_(block.replicate) {
    for (int d = 0; d < Dimensions; ++d) {
      fractions_[d] = from_lanes<u64>(
          [&](int lane) { return fraction_at(state, replicate_, index_ + lane, d); });
    }
  }

  struct Coordinates {
    const Bits* fractions;
    double one;

    TOMBOLA_INLINE Wide operator[](i64 dimension) const {
      return to_unit(fractions[dimension], one);
    }
  };

  TOMBOLA_INLINE Coordinates next(const Visit& /*visit*/) {
    if (started_) {
      index_ += group_size;
      const u64* const first = state_->row(replicate_, lowest_bit(group_size) - 1);
      const u64* const second =
          state_->row(replicate_, lowest_bit((index_ & ~u64{group_size - 1}) | (1UL << 63)));
      TOMBOLA_UNROLL(16)
      for (int d = 0; d < Dimensions; ++d) fractions_[d] ^= Bits(first[d] ^ second[d]);
    }
    started_ = true;
    return {fractions_, state_->one};
  }

 private:
  const State* state_;
  u64 index_;
  u32 replicate_;
  bool started_ = false;
  Bits fractions_[Dimensions];
};

#if defined(TOMBOLA_HOST)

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

inline State prepare(Setup& setup) {
  const auto dimensions = static_cast<u64>(setup.dimensions);
  if (dimensions > JoeKuo::max_dimension || dimensions * setup.replicates > (1 << 20)) {
    setup.fail("", "the inputs take " + std::to_string(dimensions) +
                       " dimensions; the limit is 3,667, or 2^20 over all replicates");
  }
  const bool scrambled = setup.whole("scramble", 0, 1) == 1;
  std::vector<u64> table(setup.replicates * table_rows * dimensions);
  for (u64 d = 0; d < dimensions; ++d) {
    const std::array<u64, 64> plain = direction_numbers(static_cast<int>(d));
    for (u64 replicate = 0; replicate < setup.replicates; ++replicate) {
      std::array<u64, 64> directions = plain;
      Random random(setup.seed, scramble_stream, (replicate << 40) | d);
      if (scrambled) scramble(directions, random);
      u64* const column = &table[replicate * table_rows * dimensions + d];
      for (int bit = 0; bit < 64; ++bit) column[bit * dimensions] = directions[bit];
      column[64 * dimensions] = scrambled ? random.bits() : 0;
    }
  }
  const u64 start = setup.whole("start");
  if (start % cpu_lanes == 0) setup.fast.type = "Walker<" + std::to_string(dimensions) + ">";
  return {setup.table(std::move(table)), dimensions, start, scrambled ? largest_below_one : 1};
}

#endif

}  // namespace tombola::plugins::sobol
