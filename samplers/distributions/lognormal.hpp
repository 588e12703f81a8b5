/*
tombola: 1
input: lognormal
summary: A positive number whose logarithm is normal.
parameters:
  meanlog: the mean of the logarithm
  sdlog: the standard deviation of the logarithm
checks:
  sdlog >= 0: sdlog must not be negative
has: [cdf, survival, upper_quantile]
lanes: true
examples:
  - lognormal(0, 0.5)
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::lognormal {

template <class T> TOMBOLA_INLINE T quantile(T u, T meanlog, T sdlog) {
  return exp(fma(norminv(u), sdlog, meanlog));
}
template <class T> TOMBOLA_INLINE T upper_quantile(T u, T meanlog, T sdlog) {
  return quantile(u, meanlog, -sdlog);
}
template <class T> TOMBOLA_INLINE T cdf(T x, T meanlog, T sdlog) {
  return normcdf(standard_score(log(greater(T(0), x)), meanlog, sdlog));
}
template <class T> TOMBOLA_INLINE T survival(T x, T meanlog, T sdlog) {
  return normcdf(-standard_score(log(greater(T(0), x)), meanlog, sdlog));
}

}  // namespace tombola::plugins::lognormal
