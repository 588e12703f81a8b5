/*
tombola: 1
sampler: weyl
summary: Multiples of square roots, modulo 1, shifted at random in each replicate.
parameters:
  first: {default: 2, about: the number whose root the first dimension steps by}
points: scrambled
*/
#include <cmath>

namespace tombola::plugins::weyl {

inline double coordinate(Point point, int dimension, double first) {
  const double shift = Random(point.seed, dimension, point.replicate).uniform();
  const double x = shift + static_cast<double>(point.index) * std::sqrt(first + dimension);
  return x - std::floor(x);
}

}  // namespace tombola::plugins::weyl
