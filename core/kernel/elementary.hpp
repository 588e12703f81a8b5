// The functions of <cmath>, for a double and for lanes. A GPU uses CUDA's, but for exp and log. A CPU uses SLEEF's,
// which a kernel finds in the tombola process, but inlines exp and log: a call spills every
// vector register. Coefficients come from tools/fit/coefficients.py.
#pragma once

#include "core/kernel/lanes.hpp"

// Each function, with the accuracy class of SLEEF's version.
#define TOMBOLA_UNARY_FUNCTIONS(each)                                                              \
  each(expm1, u10) each(log1p, u10) each(log2, u10) each(log10, u10) each(sin, u10) each(cos, u10) \
      each(tan, u10) each(asin, u10) each(acos, u10) each(atan, u10) each(tanh, u10)               \
          each(erf, u10) each(erfc, u15) each(lgamma, u10)
#define TOMBOLA_BINARY_FUNCTIONS(each) each(pow, u10) each(atan2, u10) each(hypot, u05)
#define TOMBOLA_OTHER_FUNCTIONS(each) \
  each(sqrt, _) each(fabs, _) each(floor, _) each(ceil, _) each(rint, _) each(sinh, _) each(cosh, _)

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

// A GPU's instructions can read constant memory directly, but need two more to make a literal.
#if defined(__CUDA_ARCH__)
#define TOMBOLA_COEFFICIENTS static __constant__ double
#else
#define TOMBOLA_COEFFICIENTS inline constexpr double
#endif

/// c[0] + c[1] x + c[2] x^2 ... A CPU takes the even and the odd terms in chains of their own,
/// since it would spend most of a single chain waiting for the last step.
template <class T, int Count> TOMBOLA_INLINE T polynomial(T x, const double (&c)[Count]) {
  T last(c[Count - 1]);
  if constexpr (on_gpu) {
    TOMBOLA_UNROLL(16)
    for (int k = Count - 2; k >= 0; --k) last = fma(last, x, T(c[k]));
    return last;
  }
  const T square = x * x;
  T other(c[Count - 2]);
  TOMBOLA_UNROLL(16)
  for (int k = Count - 3; k >= 0; --k) {
    const T next = fma(last, square, T(c[k]));
    last = other;
    other = next;
  }
  return fma(last, x, other);
}

/// The first part times any exponent is exact.
TOMBOLA_COEFFICIENTS ln2_parts[] = {0x1.62e42fefa3800p-1, 0x1.ef35793c76730p-45};
TOMBOLA_COEFFICIENTS log_series[] = {0.666666666666667,   0.3999999999989945,  0.28571428626001427,
                                     0.22222211130560726, 0.18182889433757515, 0.15331711346672997,
                                     0.14616576421644387};

/// top/bottom, for a bottom between 1 and 4.
template <class T> TOMBOLA_INLINE T plain_quotient(T top, T bottom) {
#if defined(__CUDA_ARCH__)
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(bottom));
  const double error = fma(-bottom, inverse, 1.0);
  const double rough = top * inverse;
  return fma(rough, fma(error, error, error), rough);
#else
  return top / bottom;
#endif
}

/// log(x) = k ln 2 + 2 atanh(s), with s = f/(2 + f) and 1 + f within a factor sqrt(2) of 1.
/// Within one ulp, for a positive, finite, normal x.
template <class T> TOMBOLA_INLINE T plain_log(T x) {
  constexpr u32 root_half = 0x3fe6a09e;
#if defined(__CUDA_ARCH__)
  const int exponent = (__double2hiint(x) - static_cast<int>(root_half)) >> 20;
  const T k = exponent;
  const T f = __hiloint2double(__double2hiint(x) - (exponent << 20), __double2loint(x)) - 1.0;
#else
  using B = decltype(bits_of(x));
  const B moved = bits_of(x) + B(bits_of(1.0) - (widen(root_half) << 32));
  const T k = from_bits((moved >> 52) | B(0x433UL << 52)) - (0x1p52 + 1023);
  const T f = from_bits((moved & B((1UL << 52) - 1)) + B(widen(root_half) << 32)) - 1.0;
#endif
  const T s = plain_quotient(f, f + 2.0);
  const T z = s * s;
  // 2s = f - s f, so the leading term f carries no rounding error.
  return fma(k, T(ln2_parts[0]),
             fma(s, fma(z, polynomial(z, log_series), -f), k * ln2_parts[1]) + f);
}

TOMBOLA_COEFFICIENTS exp_series[] = {0.5,
                                     0.1666666666666667,
                                     0.04166666666666667,
                                     0.008333333333326138,
                                     0.001388888888888346,
                                     0.00019841269874810804,
                                     2.480158732631495e-05,
                                     2.755725541266707e-06,
                                     2.7557272823349445e-07,
                                     2.510521181810655e-08,
                                     2.091498985433584e-09};

/// exp(x) = 2^k exp(r), with |r| <= ln(2)/2. Within one ulp, for |x| < 708.
template <class T> TOMBOLA_INLINE T plain_exp(T x) {
  const T shifted = fma(x, T(1.4426950408889634), T(0x1.8p52));
  const T k = shifted - 0x1.8p52;
  const T r = fma(k, T(-ln2_parts[1]), fma(k, T(-ln2_parts[0]), x));
  const T near_one = fma(polynomial(r, exp_series), r * r, r) + 1.0;
  return from_bits(bits_of(near_one) + (bits_of(shifted) << 52));
}

#if defined(__CUDA_ARCH__)
TOMBOLA_OUTLINE double library_exp(double x) { return ::exp(x); }
TOMBOLA_OUTLINE double library_log(double x) { return ::log(x); }

/// Half the instructions of CUDA's, which has to allow for every kind of number on the way.
TOMBOLA_INLINE double log(double x) {
  if (low32(bits_of(x) >> 32) - 0x00100000U >= 0x7fe00000U) return library_log(x);
  return plain_log(x);
}
TOMBOLA_INLINE double exp(double x) {
  return (__double2hiint(x) & 0x7fffffff) < 0x40862000 ? plain_exp(x) : library_exp(x);
}
#else
TOMBOLA_INLINE double exp(double x) { return TOMBOLA_LIBRARY(exp)(x); }
TOMBOLA_INLINE double log(double x) { return TOMBOLA_LIBRARY(log)(x); }
#endif

#if !defined(__CUDACC__)

TOMBOLA_INLINE_IF_NATIVE F64 fma(F64 a, F64 b, F64 c) {
  TOMBOLA_BY_PART(F64, part_fma(a.part[p], b.part[p], c.part[p]));
}
TOMBOLA_INLINE F64 sqrt(F64 x) { TOMBOLA_BY_PART(F64, part_sqrt(x.part[p])); }
TOMBOLA_INLINE_IF_NATIVE F64 rint(F64 x) { TOMBOLA_BY_PART(F64, part_round<0>(x.part[p])); }
TOMBOLA_INLINE_IF_NATIVE F64 floor(F64 x) { TOMBOLA_BY_PART(F64, part_round<1>(x.part[p])); }
TOMBOLA_INLINE_IF_NATIVE F64 ceil(F64 x) { TOMBOLA_BY_PART(F64, part_round<2>(x.part[p])); }
TOMBOLA_INLINE F64 fabs(F64 x) { return from_bits(bits_of(x) & U64(~0UL >> 1)); }

#define TOMBOLA_UNARY_BY_LANE(name, accuracy)                              \
  TOMBOLA_OUTLINE F64 name(F64 x) {                                        \
    return from_lanes<double>([&](int l) { return name(lane_of(x, l)); }); \
  }
#define TOMBOLA_BINARY_BY_LANE(name, accuracy)                                            \
  TOMBOLA_OUTLINE F64 name(F64 x, F64 y) {                                                \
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
#define TOMBOLA_UNARY(name, accuracy)                                               \
  extern "C" Doubles TOMBOLA_SLEEF(name, accuracy)(Doubles) __attribute__((const)); \
  TOMBOLA_INLINE F64 name(F64 x) { TOMBOLA_BY_PART(F64, TOMBOLA_SLEEF(name, accuracy)(x.part[p])); }
#define TOMBOLA_BINARY(name, accuracy)                                                       \
  extern "C" Doubles TOMBOLA_SLEEF(name, accuracy)(Doubles, Doubles) __attribute__((const)); \
  TOMBOLA_INLINE F64 name(F64 x, F64 y) {                                                    \
    TOMBOLA_BY_PART(F64, TOMBOLA_SLEEF(name, accuracy)(x.part[p], y.part[p]));               \
  }
TOMBOLA_UNARY_FUNCTIONS(TOMBOLA_UNARY)
TOMBOLA_BINARY_FUNCTIONS(TOMBOLA_BINARY)
#undef TOMBOLA_UNARY
#undef TOMBOLA_BINARY
#endif
#undef TOMBOLA_UNARY_BY_LANE
#undef TOMBOLA_BINARY_BY_LANE

TOMBOLA_INLINE F64 exp(F64 x) {
  const F64 result = plain_exp(x);
  const Mask outside = !(fabs(x) < F64(708.0));
  if (!any(outside)) return result;
  const Mask zero = x < F64(-746.0);
  const F64 flushed = select(zero, F64(0.0), result);
  if (!any(outside && !zero)) return flushed;
  return recompute_lanes(outside && !zero, flushed, [](double v) { return exp(v); }, x);
}

TOMBOLA_INLINE F64 log(F64 x) {
  return recompute_where(not_positive_normal(x), plain_log(x), [](double v) { return log(v); }, x);
}

#endif

// Single precision. Templates, so that a call on a whole number still means double.
template <class T>
concept SinglePrecision = same_type<T, F32>;

#if defined(__CUDACC__)
#define TOMBOLA_IN_SINGLE(name, ...) ::name##f(__VA_ARGS__)
#define TOMBOLA_OPERAND(x) x
#else
#define TOMBOLA_IN_SINGLE(name, ...) convert<float>(name(__VA_ARGS__))
#define TOMBOLA_OPERAND(x) convert<double>(x)
#endif
#define TOMBOLA_UNARY(name, accuracy)                       \
  template <SinglePrecision T> TOMBOLA_INLINE T name(T x) { \
    return TOMBOLA_IN_SINGLE(name, TOMBOLA_OPERAND(x));     \
  }
#define TOMBOLA_BINARY(name, accuracy)                                      \
  template <SinglePrecision T> TOMBOLA_INLINE T name(T x, T y) {            \
    return TOMBOLA_IN_SINGLE(name, TOMBOLA_OPERAND(x), TOMBOLA_OPERAND(y)); \
  }
TOMBOLA_UNARY_FUNCTIONS(TOMBOLA_UNARY)
TOMBOLA_OTHER_FUNCTIONS(TOMBOLA_UNARY)
TOMBOLA_BINARY_FUNCTIONS(TOMBOLA_BINARY)
TOMBOLA_UNARY(exp, _)
TOMBOLA_UNARY(log, _)
TOMBOLA_BINARY(fmod, _)
#undef TOMBOLA_UNARY
#undef TOMBOLA_BINARY
#undef TOMBOLA_IN_SINGLE
#undef TOMBOLA_OPERAND

#if defined(__CUDACC__)

template <SinglePrecision T> TOMBOLA_INLINE T fma(T a, T b, T c) { return ::fmaf(a, b, c); }

#else

// The commonest functions stay in single precision on a CPU too.
TOMBOLA_INLINE F32 fma(F32 a, F32 b, F32 c) {
  TOMBOLA_BY_PART(F32, part_fma(a.part[p], b.part[p], c.part[p]));
}
TOMBOLA_INLINE F32 sqrt(F32 x) { TOMBOLA_BY_PART(F32, part_sqrt(x.part[p])); }

TOMBOLA_OUTLINE F32 wide_exp(F32 x) { return convert<float>(exp(convert<double>(x))); }

/// As for doubles, with Taylor's series to degree 7.
TOMBOLA_INLINE F32 exp(F32 x) {
  const F32 shifted = fma(x, F32(1.44269504F), F32(0x1.8p23F));
  const F32 k = shifted - F32(0x1.8p23F);
  const F32 r = fma(k, F32(2.12194440e-4F), fma(k, F32(-0.693359375F), x));
  F32 sum(1.0F / 5040);
  constexpr float series[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
  TOMBOLA_UNROLL(7)
  for (const float c : series) sum = fma(sum, r, F32(c));
  const F32 result = [&]() __attribute__((always_inline)) {
    TOMBOLA_BY_PART(F32, Floats(Part<u32>(sum.part[p]) + (Part<u32>(shifted.part[p]) << 23)));
  }();
  const Mask outside = !(x * x < F32(87.0F * 87.0F));
  return any(outside) ? select(outside, wide_exp(x), result) : result;
}

#endif

}  // namespace tombola
