/*
tombola: 1
input: multinomial
summary: The counts of n trials over some categories.
manual: |
  With `observed`, a p-value's observed value is the statistic of those counts.
parameters:
  n: the number of trials
  p: {type: vector, about: the probability of each category}
  observed: {type: vector, optional: true, about: the counts that were seen}
checks:
  p >= 0: probabilities must not be negative
from: bits
logprob: lgamma(n + 1) + sum(xlogy(drawn, p/sum(p)) - lgamma(drawn + 1))
has: [prepare, unrank, next]
examples:
  - multinomial(6, [0.5, 0.3, 0.2])
*/
#pragma once

#include "samplers/common/compositions.hpp"
#include "samplers/common/count_draws.hpp"

namespace tombola::plugins::multinomial {

struct State {
  compositions::Space space;
  /// Each category's share of the probability that it and the later ones have.
  const double* share;
};

template <int Parts, bool Bounded> struct Counts {
  using Order = compositions::Order<Parts, Bounded>;

  /// Each category takes a binomial share of the trials that are left.
  static TOMBOLA_INLINE void draw(const State& state, RandomWords<Word>& random, F64* x) {
    F64 left(static_cast<double>(state.space.spare));
    TOMBOLA_UNROLL(1)
    for (int k = 0; k + 1 < Parts; ++k) {
      const Word first = random.word();
      left -= x[k] = special::binomial_quantile(unit_interval(first, random.word()), left,
                                                F64(state.share[k]));
    }
    x[Parts - 1] = left;
  }
  static TOMBOLA_INLINE void unrank(const State& state, u64 rank, Items<double> x) {
    Order::unrank(state.space, rank, x);
  }
  static TOMBOLA_INLINE Mask next(const State& state, F64* x) {
    return Order::next(state.space, x);
  }
};

#if defined(TOMBOLA_HOST)

inline void read_observed(Setup& setup, u64 trials) {
  const Vector seen = setup.vector("observed");
  if (seen.size() != setup.size)
    setup.fail("observed", "observed needs a count for each of the " + std::to_string(setup.size) +
                               " categories");
  for (i64 k = 0; k < seen.size(); ++k) {
    if (!(seen[k] >= 0 && seen[k] == std::floor(seen[k])))
      setup.fail("observed", "observed must be counts");
    setup.observed.push_back(seen[k]);
  }
  if (std::accumulate(setup.observed.begin(), setup.observed.end(), 0.0) !=
      static_cast<double>(trials)) {
    setup.fail("observed", "observed must add up to n, which is " + std::to_string(trials));
  }
}

inline State prepare(Setup& setup) {
  const u64 trials = setup.whole("n", 0, 10'000'000'000);
  const Vector p = setup.vector("p");
  if (setup.rank("p") != 1) setup.fail("p", "p must be a vector");
  setup.size = p.size();
  if (setup.given("observed")) read_observed(setup, trials);
  std::vector<double> share(setup.size);
  std::vector<double> room(setup.size);
  double later = 0;
  u64 possible = 0;
  setup.cases = 1;
  for (i64 k = setup.size - 1; k >= 0; --k) {
    later += p[k];
    if (p[k] == 0) continue;
    share[k] = p[k] / later;
    room[k] = static_cast<double>(trials);
    if (possible > 0) setup.cases = setup.cases * (trials + possible) / possible;
    ++possible;
  }
  if (!(std::fabs(later - 1) < 1e-6))
    setup.fail("p", "p must add up to 1, but adds up to " + std::to_string(later) +
                        "; write normalize(p)");

  const auto spare = static_cast<i64>(trials);
  const std::vector<double> low(setup.size);
  setup.fast = {.type = "Counts" + compositions::order_arguments(low, room, spare),
                .draws_lanes = true,
                .steps_lanes = true,
                .bound = spare + 1};
  State state{.space = {.spare = spare}, .share = setup.table(share)};
  if (!setup.enumerating || setup.cases >= 0x1.8p63L) return state;
  if (spare + 1 > compositions::largest_table / setup.size)
    setup.fail("n", "under all, (n + 1)*len(p) may be 2^25 at most");
  state.space = compositions::make_space(setup, low, room, spare);
  setup.cases = compositions::count_ways<u64>(room, spare)[0][spare];
  setup.fast.leading = compositions::leading_parts(room, spare, setup.cases);
  return state;
}

#endif

}  // namespace tombola::plugins::multinomial
