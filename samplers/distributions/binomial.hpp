/*
tombola: 1
input: binomial
summary: The number of successes in n trials.
parameters:
  n: the number of trials
  p: the probability of success in each
checks:
  n == floor(n) and 0 <= n <= 1e10: n must be a whole number from 0 to 1e10
  0 <= p <= 1: p must be from 0 to 1
support: [0, n]
has: [cdf, survival, upper_quantile, logprob]
lanes: [quantile]
tabled_if: n*p*(1 - p) <= 1e5
examples:
  - binomial(20, 0.3)
*/
#pragma once

#include "samplers/common/count_draws.hpp"

namespace tombola::plugins::binomial {

template <class T> TOMBOLA_INLINE T quantile(T u, T n, T p) {
  return special::binomial_quantile(u, n, p);
}
inline double cdf(double x, double n, double p) {
  return special::count_cdf(special::Binomial{n, p}, x);
}
inline double upper_quantile(double u, double n, double p) {
  return special::count_upper_quantile(special::Binomial{n, p}, u);
}
inline double survival(double x, double n, double p) {
  return special::count_survival(special::Binomial{n, p}, x);
}
inline double logprob(double k, double n, double p) { return special::Binomial{n, p}.log_mass(k); }

}  // namespace tombola::plugins::binomial
