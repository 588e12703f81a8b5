/*
tombola: 1
input: bernoulli
summary: True with probability p.
parameters:
  p: the probability of true
checks:
  0 <= p <= 1: p must be from 0 to 1
support: [0, 1]
quantile: u > 1 - p or p == 1
value: drawn == 1
logprob: where(drawn == 1, log(p), log1p(-p))
equally_likely: p == 0.5
has: [cdf, survival, upper_quantile]
lanes: true
examples:
  - bernoulli(0.3)
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::bernoulli {

template <class T> TOMBOLA_INLINE T cdf(T x, T p) {
  return select(x < T(0), T(0), select(x < T(1), T(1) - p, T(1)));
}
template <class T> TOMBOLA_INLINE T upper_quantile(T u, T p) {
  return select(u < p || p == T(1), T(1), T(0));
}
template <class T> TOMBOLA_INLINE T survival(T x, T p) {
  return select(x < T(0), T(1), select(x < T(1), p, T(0)));
}

}  // namespace tombola::plugins::bernoulli
