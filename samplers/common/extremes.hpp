// The change of variable that gives Gumbel's and the exponential distribution a shape.
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::special {

/// (exp(shape y) - 1)/shape, which is y at a shape of 0.
template <class T> TOMBOLA_INLINE T shaped(T y, T shape) {
  return select(fabs(shape) < T(1e-100), y, expm1(shape * y) / shape);
}

/// Its inverse, which is infinite beyond the end that the shape sets.
template <class T> TOMBOLA_INLINE T unshaped(T z, T shape) {
  return select(fabs(shape) < T(1e-100), z, log1p(greater(T(-1), shape * z)) / shape);
}

/// The logarithm of the density of z, if y = unshaped(z) is exponential.
template <class T> TOMBOLA_INLINE T shaped_log_density(T z, T y, T shape) {
  return select(shape * z < T(-1), T(-infinity()),
                select(shape == T(-1), T(0), -(shape + 1.0) * y));
}

}  // namespace tombola::special
