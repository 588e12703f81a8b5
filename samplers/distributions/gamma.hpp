/*
tombola: 1
input: gamma
summary: The gamma distribution, whose mean is shape times scale.
parameters:
  shape: the shape
  rate: {named: true, optional: true, about: one over the scale}
  scale: {named: true, optional: true, about: the scale}
checks:
  given(rate) != given(scale): give either rate= or scale=, by name
  0 < shape <= 1e10: shape must be above 0, and 1e10 at most
  either(rate, either(scale, 1)) > 0: the rate or scale must be above 0
arguments: [shape, "either(scale, 1/rate)"]
scale: either(scale, 1/rate)
has: [cdf, survival, upper_quantile, log_tail, from_log_tail, draw]
lanes: [draw]
tabled_if: shape <= 1e5
examples:
  - gamma(2.5, scale=3)
*/
#pragma once

#include "samplers/common/gamma_draws.hpp"
#include "samplers/common/special.hpp"

namespace tombola::plugins::gamma {

template <class T> TOMBOLA_INLINE T draw(T u, T shape, T scale) {
  return scale * special::draw_gamma(u, shape).value();
}

inline double quantile(double u, double shape, double scale) {
  return scale * exp(special::inverse(special::LogGamma(shape), u, 1 - u));
}
inline double upper_quantile(double u, double shape, double scale) {
  return scale * exp(special::inverse(special::LogGamma(shape), 1 - u, u));
}
inline double cdf(double x, double shape, double scale) {
  return x <= 0 ? 0 : exp(special::LogGamma(shape)(log(x / scale)).log_lower);
}
inline double survival(double x, double shape, double scale) {
  return x <= 0 ? 1 : exp(special::LogGamma(shape)(log(x / scale)).log_upper);
}

inline double log_tail(double x, double upper, double shape, double scale) {
  if (x <= 0) return upper != 0 ? 0 : -infinity();
  return special::LogGamma(shape)(log(x / scale)).log_tail(upper == 0);
}
inline double from_log_tail(double logarithm, double upper, double shape, double scale) {
  return scale * exp(special::from_log_tail(special::LogGamma(shape), logarithm, upper == 0));
}

}  // namespace tombola::plugins::gamma
