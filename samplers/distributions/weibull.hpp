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
has: [cdf, survival, upper_quantile]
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

}  // namespace tombola::plugins::weibull
