/*
tombola: 1
input: integers
summary: A whole number from low to high, both included, each equally likely.
parameters:
  low: the least value
  high: the greatest value
checks:
  low == floor(low) and high == floor(high): low and high must be whole numbers
  low <= high: low must not be above high
  max(-low, high) <= 2^53 and high - low < 2^53: whole numbers are exact only to 2^53
let:
  count: high - low + 1
arguments: [low, count, "where(count < 2^50, count*(1 - 2^-52), count)"]
support: [low, high]
logprob: -log(high - low + 1)
has: [cdf, survival, upper_quantile]
lanes: true
examples:
  - integers(1, 6)
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::integers {

/// `shy` is just under the count, so that a u of k/count which was rounded up still gives k.
template <class T> TOMBOLA_INLINE T quantile(T u, T low, T /*count*/, T shy) {
  return low + greater(T(0), ceil(u * shy) - T(1));
}
template <class T> TOMBOLA_INLINE T cdf(T x, T low, T count, T /*shy*/) {
  return lesser(T(1), greater(T(0), (floor(x) - low + T(1)) / count));
}
template <class T> TOMBOLA_INLINE T upper_quantile(T u, T low, T count, T shy) {
  return low + greater(T(0), count - T(1) - floor(u * (count + (count - shy))));
}
template <class T> TOMBOLA_INLINE T survival(T x, T low, T count, T /*shy*/) {
  return lesser(T(1), greater(T(0), (count - T(1) - (floor(x) - low)) / count));
}

}  // namespace tombola::plugins::integers
