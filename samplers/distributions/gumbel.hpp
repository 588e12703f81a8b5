/*
tombola: 1
input: gumbel
summary: The Gumbel distribution of maxima.
parameters:
  loc: the mode
  scale: the scale
checks:
  scale > 0: scale must be above 0
has: [cdf, survival, upper_quantile]
lanes: true
examples:
  - gumbel(10, 2)
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::gumbel {

template <class T> TOMBOLA_INLINE T quantile(T u, T loc, T scale) {
  return loc - scale * log(-log(u));
}
template <class T> TOMBOLA_INLINE T upper_quantile(T u, T loc, T scale) {
  return loc - scale * log(-log_complement(u));
}
template <class T> TOMBOLA_INLINE T cdf(T x, T loc, T scale) {
  return exp(-exp((loc - x) / scale));
}
template <class T> TOMBOLA_INLINE T survival(T x, T loc, T scale) {
  return -expm1(-exp((loc - x) / scale));
}

}  // namespace tombola::plugins::gumbel
