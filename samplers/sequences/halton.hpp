/*
tombola: 1
sampler: halton
summary: Halton's quasi-random points.
manual: |
  Coordinate d of point i is i's digits in base d, mirrored about the point. Scrambling sends the
  digit at each position, leading zeros too, through a keyed permutation of its own (Owen 2017),
  which makes every point uniform and gives error bars. Up to 10,000 dimensions.
parameters:
  scramble: {default: true, about: whether to permute the digits}
  start: {default: 0, about: the index of the first point}
  bases: {type: vector, optional: true, about: a base for each dimension; the primes if left out}
points: scrambled
scrambled_if: scramble
has: [prepare]
examples:
  - halton
  - halton(scramble=false)
  - halton(start=1000)
*/
#pragma once

#include "tombola/detail/radical_inverse.hpp"
#include "tombola/plugin.hpp"

#if defined(TOMBOLA_HOST)
#include "tombola/detail/radical_tables.hpp"
#endif

namespace tombola::plugins::halton {

using namespace radical_inverse;

inline double coordinate(const State& state, Point point, int dimension) {
  return coordinate_at(state, point.replicate, state.start + point.index, dimension);
}

#if defined(__CUDACC__)

/// The 32 threads of a warp hold the next 32 high terms of each dimension between them, so a thread
/// whose lowest group wraps takes its new term from a neighbour, and the warp never parts ways.
template <int Dimensions, u32... LowSizes> class Walker {
 public:
  __device__ Walker(const State& state, const Block& block)
      : state_(&state),
        table_(state.table + block.replicate * state.replicate_size),
        first_(state.start + block.first_point),
        replicate_(block.replicate) {
    // Hides how the address was made, or the compiler would make it again for every read.
    asm("" : "+l"(table_));
  }

  __device__ __forceinline__ auto next(const Visit& visit) {
    if constexpr (sizeof...(LowSizes) == 0) {
      return OnDemand{state_, Point{visit.point, visit.sample, replicate_}};
    } else {
      constexpr u32 sizes[] = {LowSizes...};
      if (steps_left_ == 0) refill();
      --steps_left_;
      __syncwarp();  // Or the compiler allows for a parted warp, and copies each shuffled word.
      StoredCoordinates<Dimensions> point;
      u32 place = 0;
      TOMBOLA_UNROLL(32)
      for (int d = 0; d < Dimensions; place += sizes[d++] + overhang) {
        // The wraps so far are in the cursor's low bits, which are all that the shuffle reads.
        // Before the end, the difference is huge: the lesser of the two is one instruction.
        cursor_[d] = ::min(cursor_[d], cursor_[d] + 1 - (sizes[d] << 8));
        point.values[d] = __ldg(table_ + (cursor_[d] >> 8) + place) +
                          __shfl_sync(whole_warp, highs_[d], cursor_[d]);
        cursor_[d] += group_size << 8;
      }
      return point;
    }
  }

 private:
  struct OnDemand {
    const State* state;
    Point point;

    __device__ double operator[](i64 dimension) const {
      return coordinate(*state, point, dimension);
    }
  };

  __device__ __forceinline__ void refill() {
    constexpr u32 sizes[] = {LowSizes...};
    u32 least = ~0U;
    TOMBOLA_UNROLL(32)
    for (int d = 0; d < Dimensions; ++d) {
      cursor_[d] = (low32(first_ % sizes[d]) + thread_in_group()) << 8;
      highs_[d] = high_term<true>(*state_, replicate_, d, first_ / sizes[d] + thread_in_group());
      least = lesser(least, sizes[d]);
    }
    steps_left_ = 31 * least / group_size;
    first_ += steps_left_ * group_size;
  }

  const State* state_;
  const double* table_;
  u64 first_;
  u32 replicate_;
  u32 steps_left_ = 0;
  u32 cursor_[sizeof...(LowSizes) + 1];
  double highs_[sizeof...(LowSizes) + 1];
};

#else

/// The lanes hold consecutive points, so their lowest terms are one load.
template <int Dimensions, u32... LowSizes> class Walker {
 public:
  Walker(const State& state, const Block& block) : state_(&state), replicate_(block.replicate) {
    const u64 index = state.start + block.first_point;
    for (int d = 0; d < Dimensions; ++d) {
      const Dimension& dimension = state.dimensions[d];
      cursors_[d] = {dimension.low_terms < 0
                         ? nullptr
                         : state.table + replicate_ * state.replicate_size + dimension.low_terms,
                     low32(index % dimension.low_size), dimension.low_size,
                     index / dimension.low_size,
                     high_term(state, replicate_, d, index / dimension.low_size)};
    }
  }

  TOMBOLA_INLINE StoredCoordinates<Dimensions> next(const Visit& /*visit*/) {
    StoredCoordinates<Dimensions> point;
    TOMBOLA_UNROLL(16)
    for (int d = 0; d < Dimensions; ++d) {
      Cursor& cursor = cursors_[d];
      const bool tabled = sizeof...(LowSizes) > 0 || cursor.terms != nullptr;
      if (any(cursor.low + lane_count >= cursor.size || !tabled)) {
        point.values[d] = next_slowly(d);
      } else {
        point.values[d] = load_lanes(cursor.terms + cursor.low) + cursor.high_term;
        cursor.low += lane_count;
      }
    }
    return point;
  }

 private:
  struct Cursor {
    const double* terms;
    u32 low;
    u32 size;
    u64 high;
    double high_term;
  };

  Wide computed_lows(int d) const {
    const Cursor& cursor = cursors_[d];
    Bits low = place_in_group() + Bits(cursor.low);
    low = select(low < Bits(cursor.size), low, low - Bits(cursor.size));
    if (sizeof...(LowSizes) > 0 || cursor.size != state_->dimensions[d].base) {
      return from_lanes<double>(
          [&](int lane) { return low_term(*state_, replicate_, d, low32(lane_of(low, lane))); });
    }
    // The group is one digit.
    if (state_->scramble)
      low = digit_permutation(*state_, cursor.size, replicate_, d, 0).of_many(low);
    return small_to_double(low) / Wide(cursor.size);
  }

  TOMBOLA_OUTLINE Wide next_slowly(int d) {
    Cursor& cursor = cursors_[d];
    const Wide low =
        cursor.terms != nullptr ? load_lanes(cursor.terms + cursor.low) : computed_lows(d);
    const Mask before_wrap = place_in_group() < Bits(cursor.size - cursor.low);
    const double earlier = cursor.high_term;
    cursor.low += lane_count;
    if (cursor.low >= cursor.size) {
      cursor.low -= cursor.size;
      cursor.high_term = high_term(*state_, replicate_, d, ++cursor.high);
    }
    return low + select(before_wrap, Wide(earlier), Wide(cursor.high_term));
  }

  const State* state_;
  u32 replicate_;
  Cursor cursors_[Dimensions];
};

#endif

#if defined(TOMBOLA_HOST)

inline std::vector<u32> bases_of(Setup& setup) {
  std::vector<u32> bases;
  const auto count = static_cast<std::size_t>(setup.dimensions);
  if (!setup.given("bases")) return primes(count);
  const Vector given = setup.vector("bases");
  if (given.size() < setup.dimensions) {
    setup.fail("bases", "the inputs take " + std::to_string(count) + " dimensions, but there are " +
                            std::to_string(given.size()) + " bases");
  }
  for (i64 d = 0; d < setup.dimensions; ++d) {
    if (!(given[d] >= 2 && given[d] <= 0x1p31 && given[d] == std::floor(given[d]))) {
      setup.fail("bases", "bases must be whole numbers from 2 to 2^31");
    }
    bases.push_back(static_cast<u32>(given[d]));
    for (i64 other = 0; other < d; ++other) {
      if (std::gcd(bases[other], bases[d]) == 1) continue;
      setup.fail("bases", "bases " + std::to_string(bases[other]) + " and " +
                              std::to_string(bases[d]) +
                              " share a factor, so their points would not fill the square");
    }
  }
  return bases;
}

inline State prepare(Setup& setup) {
  if (setup.dimensions > most_dimensions ||
      static_cast<u64>(setup.dimensions) * setup.replicates > (1 << 22)) {
    setup.fail("", "the inputs take " + std::to_string(setup.dimensions) +
                       " dimensions; the limit is 10,000, or 2^22 over all replicates");
  }
  std::vector<Dimension> dimensions = dimensions_of(bases_of(setup));
  State state{.replicate_size = lay_out(dimensions, setup.replicates),
              .start = setup.whole("start"),
              .seed = setup.seed,
              .scramble = setup.whole("scramble", 0, 1) == 1,
              .tabled = are_tabled(dimensions)};
  state.dimensions = setup.table(dimensions);
  std::vector<double> table(state.replicate_size * setup.replicates);
  for (u32 replicate = 0; replicate < setup.replicates; ++replicate) {
    for (int d = 0; d < setup.dimensions; ++d)
      fill_tables(state, replicate, d, &table[replicate * state.replicate_size]);
  }
  state.table = setup.table(std::move(table));

  // With few dimensions, all in tables, the walker is compiled for their sizes.
  std::string sizes;
  for (const Dimension& d : dimensions) sizes += ", " + std::to_string(d.low_size);
  const bool few = setup.dimensions <= 24 && state.tabled;
  setup.fast.type = "Walker<" + std::to_string(setup.dimensions) + (few ? sizes : "") + ">";
  return state;
}

#endif

}  // namespace tombola::plugins::halton
