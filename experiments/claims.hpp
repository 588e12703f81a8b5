/*
tombola: 1
function: claims
summary: The total and the largest of some lognormal claims.
parameters:
  count: how many claims
  meanlog: the mean of a claim's logarithm
  sdlog: its standard deviation
  limit: {default: inf, about: the most that is paid on one claim}
checks:
  0 <= count <= 1e9: count must be from 0 to 1e9
  sdlog >= 0: sdlog must not be negative
results:
  total: number
  largest: number
random: true
examples:
  - claims(10, 8, 1.5, limit=1e5)
*/
#include <cmath>

namespace tombola::plugins::claims {

// Box and Muller's transform.
inline double standard_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(random.uniform()));
  return radius * std::cos(M_PI * random.uniform());
}

inline void call(Random& random, double count, double meanlog, double sdlog, double limit,
                 double& total, double& largest) {
  for (int k = 0; k < count; ++k) {
    const double paid = std::fmin(std::exp(meanlog + sdlog * standard_normal(random)), limit);
    total += paid;
    largest = std::fmax(largest, paid);
  }
}

}  // namespace tombola::plugins::claims
