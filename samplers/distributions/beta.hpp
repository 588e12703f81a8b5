/*
tombola: 1
input: beta
summary: The beta distribution on 0 to 1, whose mean is a/(a + b).
parameters:
  a: the first shape
  b: the second shape
checks:
  0 < a <= 1e10 and 0 < b <= 1e10: a and b must be above 0, and 1e10 at most
has: [cdf, survival, upper_quantile, log_tail, from_log_tail, draw]
lanes: [draw]
tabled_if: a + b <= 1e5
examples:
  - beta(2, 5)
*/
#pragma once

#include "samplers/common/gamma_draws.hpp"
#include "samplers/common/special.hpp"

namespace tombola::plugins::beta {

template <class T> TOMBOLA_INLINE T draw(T u, T a, T b) { return special::draw_beta(u, a, b); }

inline double quantile(double u, double a, double b) {
  return special::beta_quantile(u, 1 - u, a, b);
}
inline double upper_quantile(double u, double a, double b) {
  return special::beta_quantile(1 - u, u, a, b);
}
inline double cdf(double x, double a, double b) {
  return exp(special::beta_tails(x, 1 - x, a, b).log_lower);
}
inline double survival(double x, double a, double b) {
  return exp(special::beta_tails(x, 1 - x, a, b).log_upper);
}

inline double log_tail(double x, double upper, double a, double b) {
  return special::beta_tails(x, 1 - x, a, b).log_tail(upper == 0);
}
inline double from_log_tail(double logarithm, double upper, double a, double b) {
  return special::logistic(special::from_log_tail(special::LogitBeta(a, b), logarithm, upper == 0));
}

}  // namespace tombola::plugins::beta
