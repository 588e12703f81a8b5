// The edges of even bins. A value is in bin k when edge k <= x < edge k + 1.
#pragma once

#include "tombola/detail/scalar.hpp"

namespace tombola {

template <class T> TOMBOLA_INLINE T even_edge(T low, T width, T k, T bins) {
  return low + width * k / bins;
}

/// How far, in bins, a value's place found by multiplying may be on the wrong side of an edge: the
/// rounding of that guess, and of the edges themselves. Bins are usable if it is under a quarter.
TOMBOLA_INLINE double edge_margin(double low, double high, double bins) {
  return 0x1p-50 * bins * (1 + greater(-low, high) / (high - low)) +
         bins / (high - low) * 0x1p-1070;
}

}  // namespace tombola
