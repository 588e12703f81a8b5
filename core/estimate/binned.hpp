// A distribution known by the bins of quantile_kernel.hpp.
#pragma once

#include <span>
#include <vector>

#include "core/estimate/doubts.hpp"

namespace tombola {

/// What is known of one item's bins beside their counts.
struct Binning {
  u64 octaves;
  /// The kernel's two words for the ends of each bin.
  const u64* ends;
  /// Values that the pilot saw more than once, ascending.
  std::span<const double> atoms;
};

class Binned {
 public:
  /// The sum of some replicates' bins, each of `width` words.
  Binned(const Binning& binning, const std::vector<const u64*>& replicates, int width);

  /// A value, and the ends of the bin that it is known to lie in. NaN if that is not known.
  struct Place {
    double value;
    double low;
    double high;
  };

  bool empty() const { return bins_.empty(); }
  /// The least x with F(x) >= p, taking each bin as evenly filled.
  Place quantile(long double p) const;
  long double share_below(double x) const;
  /// The mean of max(x - q, 0) and of its square, and of half the width of the bins beyond q.
  struct Excess {
    long double mean, square, binning;
  };
  Excess excess(double q) const;
  std::pair<double, double> shortest_interval(double p) const;
  /// With the lowest 1% raised to its quantile, since the lower tail has no part in a shortfall.
  CentralMoments upper_moments(u64 samples) const;

 private:
  struct Bin {
    double low;
    double high;
    /// The shares of the probability before it, and up to its end.
    long double before;
    long double through;
  };

  /// Adds the next bin, whose neighbours on each side hold `nearby` mass.
  void add(double low, double high, long double mass, std::optional<double> atom,
           long double nearby);

  std::vector<Bin> bins_;
  /// Rounding in p and in the weights must not move a quantile to the next atom.
  long double slack_;
};

}  // namespace tombola
