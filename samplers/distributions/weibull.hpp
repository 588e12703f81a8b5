/*
tombola: 1
input: weibull
summary: The Weibull distribution of lifetimes and strengths.
parameters:
  shape: the shape; above 1 for wearing out
  scale: the value that 63% fall below
checks:
  shape > 0 and scale > 0: shape and scale must be above 0
arguments: [1/shape, scale]
has: [cdf, survival, upper_quantile, log_tail, from_log_tail]
lanes: true
examples:
  - weibull(1.5, 100)
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::weibull {

template <class T> TOMBOLA_INLINE T quantile(T u, T power, T scale) {
  return scale * exp(power * log(-log_complement(u)));
}
template <class T> TOMBOLA_INLINE T upper_quantile(T u, T power, T scale) {
  return scale * exp(power * log(-log(u)));
}
template <class T> TOMBOLA_INLINE T cdf(T x, T power, T scale) {
  return -expm1(-pow(greater(T(0), x) / scale, T(1) / power));
}
template <class T> TOMBOLA_INLINE T survival(T x, T power, T scale) {
  return exp(-pow(greater(T(0), x) / scale, T(1) / power));
}

// Far into the lower tail, the probability is (x/scale)^shape.
inline double log_tail(double x, double upper, double power, double scale) {
  const double log_hazard = log(greater(0.0, x) / scale) / power;
  return upper != 0 ? -exp(log_hazard) : log_hazard;
}
inline double from_log_tail(double logarithm, double upper, double power, double scale) {
  return scale * exp(power * (upper != 0 ? log(-logarithm) : logarithm));
}

}  // namespace tombola::plugins::weibull
