/*
tombola: 1
sampler: lattice
summary: A rank-1 lattice, shifted at random in each replicate.
manual: |
  Point i is i, with its bits mirrored about the point, times (1, a, a^2, ...), modulo 1. So the
  first 2^m points are a Korobov lattice for every m. A lattice is at its best on periodic
  functions, and folding makes any function periodic.
parameters:
  a: {default: 17797, about: the generator}
  fold: {default: true, about: whether to send each coordinate through the tent map}
checks:
  0 < a < 2^53 and a % 2 == 1: a must be odd, and from 1 to 2^53
points: scrambled
*/
#include <cstdint>

namespace tombola::plugins::lattice {

// Fractions are 64-bit whole numbers, which wrap round as a fraction does modulo 1.
inline std::uint64_t mirrored(std::uint64_t index) {
  std::uint64_t fraction = 0;
  for (std::uint64_t bit = UINT64_C(1) << 63; index != 0; index /= 2, bit /= 2)
    fraction |= index % 2 == 1 ? bit : 0;
  return fraction;
}

inline double coordinate(Point point, int dimension, double a, double fold) {
  std::uint64_t fraction = mirrored(point.index);
  auto power = static_cast<std::uint64_t>(a);
  for (int left = dimension; left != 0; left /= 2, power *= power)
    fraction *= left % 2 == 1 ? power : 1;
  fraction += Random(point.seed, dimension, point.replicate).bits();
  if (fold != 0) fraction = 2 * (fraction >> 63 == 0 ? fraction : ~fraction);
  // The middle of one of 2^52 cells, so never 0 or 1.
  return (static_cast<double>(fraction >> 12) + 0.5) * 0x1p-52;
}

}  // namespace tombola::plugins::lattice
