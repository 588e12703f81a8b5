/*
tombola: 1
sampler: halton
summary: Halton's quasi-random points.
manual: |
  Coordinate d of point i is i's digits in base d, mirrored about the point. Scrambling sends the
  digit at each position, leading zeros too, through a keyed permutation of its own (Owen 2017),
  which makes every point uniform and gives error bars. Up to 10,000 dimensions, and 2^22 over all
  replicates.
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

#if defined(__CUDACC__)
#include "samplers/common/radical_walk_gpu.hpp"
#else
#include "samplers/common/radical_walk_cpu.hpp"
#endif

#if defined(TOMBOLA_HOST)
#include "tombola/detail/radical_tables.hpp"
#endif

namespace tombola::plugins::halton {

using namespace radical_inverse;
using radical_walk::State;
using radical_walk::TableWalker;
using radical_walk::Walker;

inline double coordinate(const State& state, Point point, int dimension) {
  return coordinate_at(state.points, point.replicate, state.points.start + point.index, dimension);
}

#if defined(TOMBOLA_HOST)

/// Beyond this, a GPU has too few registers for a TableWalker.
inline constexpr int most_table_walked = 24;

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
  radical_inverse::State state{.replicate_size = lay_out(dimensions, setup.replicates),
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

  if (setup.dimensions <= most_table_walked && state.tabled) {
    std::string sizes;
    for (const Dimension& d : dimensions)
      sizes += (sizes.empty() ? "" : ", ") + std::to_string(d.low_size);
    setup.fast.type = "TableWalker<" + sizes + ">";
    return {state, nullptr};
  }
  std::vector<KeyedPermutation> lowest_digits;
  for (u32 replicate = 0; replicate < setup.replicates; ++replicate) {
    for (int d = 0; d < setup.dimensions; ++d)
      lowest_digits.push_back(digit_permutation(state, dimensions[d].base, replicate, d, 0));
  }
  setup.fast.type = "Walker<" + std::to_string(setup.dimensions) + ">";
  return {state, setup.table(std::move(lowest_digits))};
}

#endif

}  // namespace tombola::plugins::halton
