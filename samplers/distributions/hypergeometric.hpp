/*
tombola: 1
input: hypergeometric
summary: The number of good items among some that are drawn without replacement.
parameters:
  good: how many good items there are
  bad: how many others there are
  draws: how many are drawn
checks:
  good == floor(good) and bad == floor(bad) and draws == floor(draws): good, bad and draws must be whole numbers
  good >= 0 and bad >= 0 and good + bad <= 1e9: good and bad must not be negative, and must add up to 1e9 at most
  0 <= draws <= good + bad: draws must be from 0 to good + bad
support: ["max(draws - bad, 0)", "min(good, draws)"]
has: [cdf, survival, upper_quantile, logprob, draw]
lanes: [draw]
tabled_if: good*bad*draws*(good + bad - draws) <= 1e5*(good + bad)^3
examples:
  - hypergeometric(13, 39, 5)
*/
#pragma once

#include "samplers/common/count_draws.hpp"

namespace tombola::plugins::hypergeometric {

template <class T> TOMBOLA_INLINE T draw(T u, T good, T bad, T draws) {
  return special::draw_hypergeometric(u, good, bad, draws);
}

inline double quantile(double u, double good, double bad, double draws) {
  const special::Hypergeometric count(good, bad, draws);
  return count.least + special::count_quantile(count, u);
}
inline double upper_quantile(double u, double good, double bad, double draws) {
  const special::Hypergeometric count(good, bad, draws);
  return count.least + special::count_upper_quantile(count, u);
}
inline double cdf(double x, double good, double bad, double draws) {
  const special::Hypergeometric count(good, bad, draws);
  return special::count_cdf(count, x - count.least);
}
inline double survival(double x, double good, double bad, double draws) {
  const special::Hypergeometric count(good, bad, draws);
  return special::count_survival(count, x - count.least);
}
inline double logprob(double k, double good, double bad, double draws) {
  const special::Hypergeometric count(good, bad, draws);
  return count.log_mass(k - count.least);
}

}  // namespace tombola::plugins::hypergeometric
