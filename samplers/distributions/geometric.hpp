/*
tombola: 1
input: geometric
summary: The number of trials up to and including the first success, so 1 or more.
parameters:
  p: the probability of success in each
checks:
  1e-12 <= p <= 1: p must be from 1e-12 to 1
arguments: [log1p(-p)]
traits: [discrete]
logprob: where(drawn > 1, log(p) + (drawn - 1)*log1p(-p), where(drawn == 1, log(p), -inf))
has: [cdf, survival, upper_quantile]
lanes: true
examples:
  - geometric(0.2)
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::geometric {

/// The least count with at most exp(log_above) above it. Rounding must not push a probability that
/// is exactly at a step on to the next value.
template <class T> TOMBOLA_INLINE T count_for(T log_above, T log_failure) {
  return greater(ceil(log_above * ((1 - 0x1p-49) / log_failure)), T(1));
}

/// Near 1, a u stands for all that rounds to it, and so for up to 2^-54 more above.
template <class T> TOMBOLA_INLINE T quantile(T u, T log_failure) {
  const T rest = 1.0 - u;
  const T most = select(u > T(0.5) && u < T(1), rest + 0x1p-54, rest);
  return count_for(log(most) - (u - (1.0 - rest)), log_failure);
}
template <class T> TOMBOLA_INLINE T upper_quantile(T u, T log_failure) {
  return count_for(log(u) + 0x1p-52, log_failure);
}
template <class T> TOMBOLA_INLINE T cdf(T x, T log_failure) {
  return select(x < T(1), T(0), -expm1(floor(x) * log_failure));
}
template <class T> TOMBOLA_INLINE T survival(T x, T log_failure) {
  return select(x < T(1), T(1), exp(floor(x) * log_failure));
}

}  // namespace tombola::plugins::geometric
