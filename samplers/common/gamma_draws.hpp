// Gamma and beta draws by rejection, for all lanes at once. Each is a pure function of one random
// coordinate: the further random numbers that it needs are a hash of that coordinate's bits.
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::special {

template <class T> struct TwoUniforms {
  T first;
  T second;
};

/// Uniform numbers that are independent of `u`, and of those for any other `number`.
template <class T> TOMBOLA_INLINE TwoUniforms<T> hashed(T u, u32 number) {
  using W = decltype(low32(bits_of(u)));
  const FourWords<W> words = RandomWords<W>(0, scramble_stream, bits_of(u)).block(number);
  return {unit_interval(words.a, words.b), unit_interval(words.c, words.d)};
}

/// The value is factor*exp(logarithm), which for a small shape may underflow.
template <class T> struct GammaDraw {
  T factor;
  T logarithm;
  /// A uniform number that is independent of the value.
  T spare;

  TOMBOLA_INLINE T value() const {
    return any(logarithm != T(0)) ? factor * exp(logarithm) : factor;
  }
};

/// Marsaglia and Tsang's method (2000), with scale 1: d(1 + t)^3 for a normal t, accepted with
/// probability exp(h), where h = 3d(log(1 + t) - t + t^2/2 - t^3/3). Nearly all first attempts are
/// accepted, so the value moves smoothly with the shape in nearly all samples.
template <class T> TOMBOLA_INLINE GammaDraw<T> draw_gamma(T u, T shape) {
  const auto is_small = shape < T(1);
  const T d = shape + select(is_small, T(2.0 / 3), T(-1.0 / 3));
  const T c = T(1) / sqrt(d * 9.0);
  GammaDraw<T> drawn{T(not_a_number()), T(0), u};
  // A shape that is not allowed is NaN at once.
  auto waiting = shape > T(0) && is_finite(shape) && !is_nan(u);
  for (u32 attempt = 1; !all(!waiting); ++attempt) {
    const TwoUniforms<T> more = hashed(drawn.spare, attempt);
    const T t = c * norminv(drawn.spare);
    const T v = t + 1.0;
    const T square = t * t;
    // The series of h gives a bound, which settles most attempts without a logarithm.
    auto accepted = more.first * lesser(v, T(1)) > d * 0.75 * (square * square);
    const auto doubtful = waiting && !accepted && v > T(0);
    if (any(doubtful)) {
      const T h = d * 3.0 * (log(select(doubtful, v, T(1))) - t + square * (0.5 - t * (1.0 / 3)));
      accepted = accepted || (doubtful && T(1) - more.first < exp(select(doubtful, h, T(0))));
    }
    drawn.factor = select(waiting, d * v * (v * v), drawn.factor);
    drawn.spare = select(waiting, more.second, drawn.spare);
    waiting = waiting && !accepted;
  }
  // A shape below 1 is drawn as shape + 1, times a uniform number to the power 1/shape.
  if (any(is_small)) drawn.logarithm = select(is_small, log(hashed(u, 0).first) / shape, T(0));
  return drawn;
}

template <class T> TOMBOLA_INLINE T draw_beta(T u, T a, T b) {
  const GammaDraw<T> first = draw_gamma(u, a);
  const GammaDraw<T> second = draw_gamma(first.spare, b);
  const GammaDraw<T> rest{second.factor, second.logarithm - first.logarithm, u};
  return first.factor / (first.factor + rest.value());
}

}  // namespace tombola::special
