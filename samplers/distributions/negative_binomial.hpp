/*
tombola: 1
input: negative_binomial
summary: The number of failures before n successes, whose mean is n(1 - p)/p.
parameters:
  n: the number of successes, which need not be whole
  p: the probability of success in each trial
checks:
  0 < n <= 1e10: n must be above 0, and 1e10 at most
  1e-8 <= p <= 1: p must be from 1e-8 to 1
  n*(1 - p) <= 1e9*p: the mean must be 1e9 at most
traits: [discrete]
has: [cdf, survival, upper_quantile, logprob, draw]
lanes: [quantile, draw]
tabled_if: n*(1 - p) <= 4e4*p^2 and p >= 0.01
examples:
  - negative_binomial(3, 0.4)
*/
#pragma once

#include "samplers/common/count_draws.hpp"

namespace tombola::plugins::negative_binomial {

/// A Poisson count whose mean is a gamma draw.
template <class T> TOMBOLA_INLINE T draw(T u, T n, T p) {
  const auto rate = special::draw_gamma(u, n);
  return special::poisson_quantile(rate.spare, rate.value() * (1.0 - p) / p);
}

template <class T> TOMBOLA_INLINE T quantile(T u, T n, T p) {
  return special::negative_binomial_quantile(u, n, p);
}
inline double upper_quantile(double u, double n, double p) {
  return special::count_upper_quantile(special::NegativeBinomial{n, p}, u);
}
inline double cdf(double x, double n, double p) {
  return special::count_cdf(special::NegativeBinomial{n, p}, x);
}
inline double survival(double x, double n, double p) {
  return special::count_survival(special::NegativeBinomial{n, p}, x);
}
inline double logprob(double k, double n, double p) {
  return special::NegativeBinomial{n, p}.log_mass(k);
}

}  // namespace tombola::plugins::negative_binomial
