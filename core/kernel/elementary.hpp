// The functions of <cmath>, for a double and for lanes. A GPU uses CUDA's. A CPU uses SLEEF's,
// which a kernel finds in the tombola process, but inlines exp and log: a call spills every
// vector register. Coefficients come from tools/fit/coefficients.py.
#pragma once

#include "core/kernel/lanes.hpp"

// Each function, with the accuracy class of SLEEF's version.
#define TOMBOLA_UNARY_FUNCTIONS(each)                                                           \
  each(expm1, u10) each(log1p, u10) each(log2, u10) each(log10, u10) each(sin, u10)             \
  each(cos, u10) each(tan, u10) each(asin, u10) each(acos, u10) each(atan, u10) each(tanh, u10) \
  each(erf, u10) each(erfc, u15) each(lgamma, u10)
#define TOMBOLA_BINARY_FUNCTIONS(each) each(pow, u10) each(atan2, u10) each(hypot, u05)
#define TOMBOLA_OTHER_FUNCTIONS(each)                                                      \
  each(exp, _) each(log, _) each(sqrt, _) each(fabs, _) each(floor, _) each(ceil, _) each(rint, _) \
  each(sinh, _) each(cosh, _)

namespace tombola {

#if defined(__CUDACC__)
#define TOMBOLA_LIBRARY(name) ::name
#else
#define TOMBOLA_LIBRARY(name) __builtin_##name
#endif

#define TOMBOLA_UNARY(name, accuracy) \
  TOMBOLA_INLINE double name(double x) { return TOMBOLA_LIBRARY(name)(x); }
#define TOMBOLA_BINARY(name, accuracy) \
  TOMBOLA_INLINE double name(double x, double y) { return TOMBOLA_LIBRARY(name)(x, y); }
TOMBOLA_UNARY_FUNCTIONS(TOMBOLA_UNARY)
TOMBOLA_OTHER_FUNCTIONS(TOMBOLA_UNARY)
TOMBOLA_BINARY_FUNCTIONS(TOMBOLA_BINARY)
TOMBOLA_BINARY(fmod, _)
#undef TOMBOLA_UNARY
#undef TOMBOLA_BINARY
TOMBOLA_INLINE double fma(double a, double b, double c) { return TOMBOLA_LIBRARY(fma)(a, b, c); }

/// c0 + c1 x + c2 x^2 ..., by Horner's rule.
template <class T, class... C> TOMBOLA_INLINE T polynomial(T x, double c0, C... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return T(c0);
  } else {
    return fma(polynomial(x, rest...), x, T(c0));
  }
}

#if !defined(__CUDACC__)

TOMBOLA_INLINE Wide fma(Wide a, Wide b, Wide c) {
  TOMBOLA_BY_PART(Wide, part_fma(a.part[p], b.part[p], c.part[p]));
}
TOMBOLA_INLINE Wide sqrt(Wide x) { TOMBOLA_BY_PART(Wide, part_sqrt(x.part[p])); }
TOMBOLA_INLINE Wide rint(Wide x) { TOMBOLA_BY_PART(Wide, part_round<0>(x.part[p])); }
TOMBOLA_INLINE Wide floor(Wide x) { TOMBOLA_BY_PART(Wide, part_round<1>(x.part[p])); }
TOMBOLA_INLINE Wide ceil(Wide x) { TOMBOLA_BY_PART(Wide, part_round<2>(x.part[p])); }
TOMBOLA_INLINE Wide fabs(Wide x) { return from_bits(bits_of(x) & Bits(~0UL >> 1)); }

#define TOMBOLA_UNARY_BY_LANE(name, accuracy)                                   \
  TOMBOLA_OUTLINE Wide name(Wide x) {                                           \
    return from_lanes<double>([&](int l) { return name(lane_of(x, l)); });      \
  }
#define TOMBOLA_BINARY_BY_LANE(name, accuracy)                                            \
  TOMBOLA_OUTLINE Wide name(Wide x, Wide y) {                                             \
    return from_lanes<double>([&](int l) { return name(lane_of(x, l), lane_of(y, l)); }); \
  }
// SLEEF's sinh and cosh overflow early, and its fmod fails on large quotients.
TOMBOLA_UNARY_BY_LANE(sinh, _)
TOMBOLA_UNARY_BY_LANE(cosh, _)
TOMBOLA_BINARY_BY_LANE(fmod, _)

#if TOMBOLA_PART_WIDTH == 2
TOMBOLA_UNARY_FUNCTIONS(TOMBOLA_UNARY_BY_LANE)
TOMBOLA_BINARY_FUNCTIONS(TOMBOLA_BINARY_BY_LANE)
#else
#if TOMBOLA_PART_WIDTH == 8
#define TOMBOLA_SLEEF(name, accuracy) Sleef_##name##d8_##accuracy##avx512f
#else
#define TOMBOLA_SLEEF(name, accuracy) Sleef_##name##d4_##accuracy##avx2
#endif
#define TOMBOLA_UNARY(name, accuracy)                                         \
  extern "C" Doubles TOMBOLA_SLEEF(name, accuracy)(Doubles) __attribute__((const)); \
  TOMBOLA_INLINE Wide name(Wide x) {                                          \
    TOMBOLA_BY_PART(Wide, TOMBOLA_SLEEF(name, accuracy)(x.part[p]));          \
  }
#define TOMBOLA_BINARY(name, accuracy)                                                  \
  extern "C" Doubles TOMBOLA_SLEEF(name, accuracy)(Doubles, Doubles) __attribute__((const)); \
  TOMBOLA_INLINE Wide name(Wide x, Wide y) {                                            \
    TOMBOLA_BY_PART(Wide, TOMBOLA_SLEEF(name, accuracy)(x.part[p], y.part[p]));         \
  }
TOMBOLA_UNARY_FUNCTIONS(TOMBOLA_UNARY)
TOMBOLA_BINARY_FUNCTIONS(TOMBOLA_BINARY)
#undef TOMBOLA_UNARY
#undef TOMBOLA_BINARY
#endif
#undef TOMBOLA_UNARY_BY_LANE
#undef TOMBOLA_BINARY_BY_LANE

/// Replaces `result` by `f(x)` in the few lanes that a fast formula does not cover.
TOMBOLA_OUTLINE Wide mend_lanes(Mask mend, Wide result, Wide x, double (*f)(double)) {
  for (u32 flags = lane_flags(mend); flags != 0; flags &= flags - 1) {
    const int lane = lowest_bit(flags);
    set_lane(result, lane, f(lane_of(x, lane)));
  }
  return result;
}

inline constexpr double ln2_high = 0x1.62e42fefa3800p-1;  // Times any exponent, this is exact.
inline constexpr double ln2_low = 0x1.ef35793c76730p-45;

/// exp(x) = 2^k exp(r), with |r| <= ln(2)/2. Within one ulp.
TOMBOLA_INLINE Wide exp(Wide x) {
  const Wide shifted = fma(x, 1.4426950408889634, 0x1.8p52);
  const Wide k = shifted - 0x1.8p52;
  const Wide r = fma(k, -ln2_low, fma(k, -ln2_high, x));
  // Even and odd powers apart, which halves the chain of dependent steps.
  const Wide square = r * r;
  const Wide even = polynomial(square, 0.5, 0.04166666666666667, 0.001388888888888346,
                               2.480158732631495e-05, 2.7557272823349445e-07, 2.091498985433584e-09);
  const Wide odd = polynomial(square, 0.1666666666666667, 0.008333333333326138,
                              0.00019841269874810804, 2.755725541266707e-06, 2.510521181810655e-08);
  const Wide near_one = fma(fma(odd, r, even), square, r) + 1.0;
  const Wide result = from_bits(bits_of(near_one) + (bits_of(shifted) << 52));
  const Mask outside = !(fabs(x) < Wide(708.0));
  if (!any(outside)) return result;
  const Mask zero = x < Wide(-746.0);
  const Wide flushed = select(zero, Wide(0.0), result);
  if (!any(outside && !zero)) return flushed;
  return mend_lanes(outside && !zero, flushed, x, [](double v) { return exp(v); });
}

/// log(x) = k ln 2 + 2 atanh(s), with s = f/(2 + f) and 1 + f within a factor sqrt(2) of 1.
TOMBOLA_INLINE Wide log(Wide x) {
  constexpr u64 one = 0x3ffUL << 52;
  constexpr u64 root_half = 0x3fe6a09e667f3bcdUL;
  const Bits moved = bits_of(x) + Bits(one - root_half);
  const Wide k = from_bits((moved >> 52) | Bits(0x433UL << 52)) - (0x1p52 + 1023);
  const Wide f = from_bits((moved & Bits((1UL << 52) - 1)) + Bits(root_half)) - 1.0;
  const Wide s = f / (f + 2.0);
  const Wide z = s * s;
  const Wide series = polynomial(z, 0.666666666666667, 0.3999999999989945, 0.28571428626001427,
                                 0.22222211130560726, 0.18182889433757515, 0.15331711346672997,
                                 0.14616576421644387);
  // 2s = f - s f, so the leading term f carries no rounding error.
  const Wide result = fma(k, ln2_high, fma(s, fma(z, series, -f), k * ln2_low) + f);
  const Mask outside = !(x >= Wide(0x1p-1022) && x < Wide(infinity()));
  if (!any(outside)) return result;
  return mend_lanes(outside, result, x, [](double v) { return log(v); });
}

#endif

// Single precision. Templates, so that a call on a whole number still means double.
template <class T>
concept SinglePrecision = same_type<T, Single>;

#if defined(__CUDACC__)
#define TOMBOLA_IN_SINGLE(name, ...) ::name##f(__VA_ARGS__)
#define TOMBOLA_OPERAND(x) x
#else
#define TOMBOLA_IN_SINGLE(name, ...) convert<float>(name(__VA_ARGS__))
#define TOMBOLA_OPERAND(x) convert<double>(x)
#endif
#define TOMBOLA_UNARY(name, accuracy)                          \
  template <SinglePrecision T> TOMBOLA_INLINE T name(T x) {    \
    return TOMBOLA_IN_SINGLE(name, TOMBOLA_OPERAND(x));        \
  }
#define TOMBOLA_BINARY(name, accuracy)                                      \
  template <SinglePrecision T> TOMBOLA_INLINE T name(T x, T y) {            \
    return TOMBOLA_IN_SINGLE(name, TOMBOLA_OPERAND(x), TOMBOLA_OPERAND(y)); \
  }
TOMBOLA_UNARY_FUNCTIONS(TOMBOLA_UNARY)
TOMBOLA_OTHER_FUNCTIONS(TOMBOLA_UNARY)
TOMBOLA_BINARY_FUNCTIONS(TOMBOLA_BINARY)
TOMBOLA_BINARY(fmod, _)
template <SinglePrecision T> TOMBOLA_INLINE T fma(T a, T b, T c) {
  return TOMBOLA_IN_SINGLE(fma, TOMBOLA_OPERAND(a), TOMBOLA_OPERAND(b), TOMBOLA_OPERAND(c));
}
#undef TOMBOLA_UNARY
#undef TOMBOLA_BINARY
#undef TOMBOLA_IN_SINGLE
#undef TOMBOLA_OPERAND

}  // namespace tombola
