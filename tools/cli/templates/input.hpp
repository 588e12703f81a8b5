/*
tombola: 1
input: template_name
summary: The logistic distribution.
parameters:
  location: {default: 0, about: the median}
  scale: {default: 1, about: the width}
checks:
  scale > 0: scale must be above 0
has: [cdf]
examples:
  - template_name(10, 2)
*/
#include <cmath>

namespace tombola::plugins::template_name {

// The value that has probability u below it. Parameters come last, in the manifest's order.
inline double quantile(double u, double location, double scale) {
  return location + scale * std::log(u / (1 - u));
}

// Optional: it gives users min=, max= and cdf().
inline double cdf(double x, double location, double scale) {
  return 1 / (1 + std::exp((location - x) / scale));
}

}  // namespace tombola::plugins::template_name
