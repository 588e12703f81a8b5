/*
tombola: 1
input: poisson
summary: The number of events that happen independently at a steady rate.
parameters:
  mean: the expected number
checks:
  0 <= mean <= 1e10: mean must be from 0 to 1e10
traits: [discrete]
has: [cdf, survival, upper_quantile, logprob]
lanes: [quantile]
tabled_if: mean <= 1e5
examples:
  - poisson(4.5)
*/
#pragma once

#include "samplers/common/count_draws.hpp"

namespace tombola::plugins::poisson {

template <class T> TOMBOLA_INLINE T quantile(T u, T mean) {
  return special::poisson_quantile(u, mean);
}
inline double cdf(double x, double mean) { return special::count_cdf(special::Poisson{mean}, x); }
inline double upper_quantile(double u, double mean) {
  return special::count_upper_quantile(special::Poisson{mean}, u);
}
inline double survival(double x, double mean) {
  return special::count_survival(special::Poisson{mean}, x);
}
inline double logprob(double k, double mean) { return special::Poisson{mean}.log_mass(k); }

}  // namespace tombola::plugins::poisson
