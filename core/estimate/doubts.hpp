// Signs that an error bar cannot be relied on, and the warnings that say so.
#pragma once

#include <functional>

#include "core/outcome/result.hpp"

namespace tombola {

/// The second, third and fourth moments of some samples about their mean.
struct CentralMoments {
  u64 samples;
  long double second;
  long double third;
  long double fourth;
};

/// How much an estimate's error bar depends on the far tail of the samples.
enum class TailWeight {
  /// A mean of independent samples.
  low,
  /// A shortfall; or a mean of quasi-random points, whose error comes mostly from the tail.
  medium,
  /// Anything made from a variance.
  high,
};

/// Whether so few samples carry the variance that the error bar is itself a poor estimate.
Doubt doubt_from_moments(const CentralMoments& moments, TailWeight weight);

/// A warning for each kind of doubt among the estimates. `name_of(k)` names estimate k within the
/// output, and is empty if the output has just one.
std::vector<std::string> warnings_of(const std::vector<Estimate>& estimates,
                                     const std::function<std::string(std::size_t)>& name_of);

}  // namespace tombola
