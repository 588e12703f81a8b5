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
*/
#pragma once

#include "tombola/plugin.hpp"

// An index is cut into groups of digits, each of which adds a term that a table can hold. The
// lowest group's term changes with every point, and the sum of the others only when that wraps.
namespace tombola::plugins::halton {

struct Dimension {
  u32 base;
  /// How many values the lowest group of digits has, and each other group.
  u32 low_size;
  u32 upper_size;
  /// Places in a replicate's part of the table, or -1 where terms are computed as needed.
  /// `rests` has, for each upper group, the sum of its and all later terms when their digits are 0.
  i64 low_terms;
  i64 upper_terms;
  i64 rests;
};

struct State {
  const Dimension* dimensions;
  const double* table;
  u64 replicate_size;
  u64 start;
  u64 seed;
  bool scramble;
};

/// A table of the lowest group repeats its first terms at its end, so that lanes can read past it.
inline constexpr u32 overhang = cpu_lanes;

inline KeyedPermutation digit_permutation(const State& state, u32 base, u32 replicate,
                                          int dimension, int position) {
  return {base, state.seed,
          (widen(replicate) << 40) | (static_cast<u64>(dimension) << 8) | position};
}

/// The term of group `level`, whose digits are those of `value`.
template <class Permute> double term(const Dimension& d, int level, u32 value, Permute permute) {
  int position = 0;
  double scale = 1;
  for (int earlier = 0; earlier < level; ++earlier) {
    for (u32 size = earlier == 0 ? d.low_size : d.upper_size; size > 1; size /= d.base) ++position;
    scale *= earlier == 0 ? d.low_size : d.upper_size;
  }
  const u32 size = level == 0 ? d.low_size : d.upper_size;
  u32 mirrored = 0;
  for (u32 left = size; left > 1; left /= d.base, value /= d.base) {
    mirrored = mirrored * d.base + permute(position++, value % d.base);
  }
  return mirrored / (scale * size);
}

TOMBOLA_OUTLINE double computed_term(const State& state, u32 replicate, int dimension, int level,
                                     u32 value) {
  const Dimension& d = state.dimensions[dimension];
  return term(d, level, value, [&](int position, u32 digit) {
    return state.scramble
               ? low32(digit_permutation(state, d.base, replicate, dimension, position)(digit))
               : digit;
  });
}

TOMBOLA_INLINE double low_term(const State& state, u32 replicate, int dimension, u32 low) {
  const i64 place = state.dimensions[dimension].low_terms;
  return place < 0 ? computed_term(state, replicate, dimension, 0, low)
                   : state.table[replicate * state.replicate_size + place + low];
}

/// The sum of the other terms, for the index's digits above the lowest group.
/// With `Tabled` the terms are all in tables, which spares a GPU the registers to compute them.
template <bool Tabled = false>
TOMBOLA_OUTLINE double high_term(const State& state, u32 replicate, int dimension, u64 high) {
  const Dimension& d = state.dimensions[dimension];
  const double* const table = state.table + replicate * state.replicate_size;
  double sum = 0;
  int level = 0;
  for (; high != 0; ++level) {
    const u64 rest = (high >> 32) == 0 ? low32(high) / d.upper_size : high / d.upper_size;
    const u32 value = low32(high - rest * d.upper_size);
    sum += !Tabled && d.upper_terms < 0
               ? computed_term(state, replicate, dimension, level + 1, value)
               : table[d.upper_terms + i64{level} * d.upper_size + value];
    high = rest;
  }
  return lesser(sum + table[d.rests + level], table[d.rests - 1]);
}

inline double coordinate(const State& state, Point point, int dimension) {
  const u64 index = state.start + point.index;
  const u32 size = state.dimensions[dimension].low_size;
  return low_term(state, point.replicate, dimension, low32(index % size)) +
         high_term(state, point.replicate, dimension, index / size);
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
      StoredCoordinates<Dimensions> point;
      u32 place = 0;
      TOMBOLA_UNROLL(32)
      for (int d = 0; d < Dimensions; place += sizes[d++] + overhang) {
        // The wraps so far are in the cursor's low bits, which are all that the shuffle reads.
        if (cursor_[d] >= sizes[d] << 8) cursor_[d] += 1 - (sizes[d] << 8);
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

  TOMBOLA_OUTLINE Wide next_slowly(int d) {
    Cursor& cursor = cursors_[d];
    const Wide low = cursor.terms != nullptr ? load_lanes(cursor.terms + cursor.low)
                                             : from_lanes<double>([&](int lane) {
                                                 return low_term(*state_, replicate_, d,
                                                                 (cursor.low + lane) % cursor.size);
                                               });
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
  if (setup.given("bases")) {
    const Vector given = setup.vector("bases");
    if (given.size() < setup.dimensions) {
      setup.fail("bases", "the inputs take " + std::to_string(count) +
                              " dimensions, but there are " + std::to_string(given.size()) +
                              " bases");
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
  }
  for (u32 n = 2; bases.size() < count; ++n) {
    bool prime = true;
    for (std::size_t k = 0; prime && k < bases.size() && bases[k] * bases[k] <= n; ++k)
      prime = n % bases[k] != 0;
    if (prime) bases.push_back(n);
  }
  return bases;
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

inline State prepare(Setup& setup) {
  if (setup.dimensions > 10'000 ||
      static_cast<u64>(setup.dimensions) * setup.replicates > (1 << 22)) {
    setup.fail("", "the inputs take " + std::to_string(setup.dimensions) +
                       " dimensions; the limit is 10,000, or 2^22 over all replicates");
  }
  const auto power_up_to = [](u64 base, u64 limit) {
    u64 power = base;
    while (power * base <= limit) power *= base;
    return low32(power);
  };
  // A lowest group has at least 41 values, which is more than the lanes, and its table fits the cache.
  std::vector<Dimension> dimensions;
  for (const u32 base : bases_of(setup))
    dimensions.push_back({base, power_up_to(base, 1600), power_up_to(base, 64)});
  State state{.replicate_size = lay_out(dimensions, setup.replicates),
              .start = setup.whole("start"),
              .seed = setup.seed,
              .scramble = setup.whole("scramble", 0, 1) == 1};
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
  const bool few =
      setup.dimensions <= 24 && std::ranges::all_of(dimensions, [](const Dimension& d) {
        return d.low_terms >= 0 && d.upper_terms >= 0;
      });
  setup.fast.type = "Walker<" + std::to_string(setup.dimensions) + (few ? sizes : "") + ">";
  return state;
}

#endif

}  // namespace tombola::plugins::halton
