// The binomial and Poisson distributions.
#pragma once

#include "samplers/common/special.hpp"

namespace tombola::special {

struct Binomial {
  double trials;
  double p;

  double greatest() const { return trials; }
  double mean() const { return trials * p; }
  double variance() const { return trials * p * (1 - p); }
  double skew_times_sd() const { return 1 - 2 * p; }
  /// P(k + 1)/P(k).
  double ratio(double k) const { return (trials - k) * p / ((k + 1) * (1 - p)); }

  double log_mass(double k) const {
    if (k == 0) return trials == 0 ? 0 : trials * log1p(-p);
    if (k == trials) return trials * log(p);
    const double rest = trials - k;
    return stirling_error(trials) - stirling_error(k) - stirling_error(rest) -
           deviance(k, mean(), log(mean())) -
           deviance(rest, trials * (1 - p), log(trials * (1 - p))) +
           0.5 * log(trials / (k * rest)) - half_log_two_pi;
  }
  /// The logarithms of P(X <= k) and P(X > k), for a whole k from 0 to trials - 1.
  Tails tails(double k) const { return beta_tails(1 - p, p, trials - k, k + 1); }
};

struct Poisson {
  double rate;

  static double greatest() { return infinity(); }
  double mean() const { return rate; }
  double variance() const { return rate; }
  static double skew_times_sd() { return 1; }
  double ratio(double k) const { return rate / (k + 1); }

  double log_mass(double k) const {
    if (k == 0) return -rate;
    return -stirling_error(k) - deviance(k, rate, log(rate)) - 0.5 * log(k) - half_log_two_pi;
  }
  Tails tails(double k) const {
    const Tails waiting = LogGamma(k + 1)(log(rate));
    return {waiting.log_upper, waiting.log_lower, 0, 0};
  }
};

template <class Count> double count_cdf(const Count& count, double x) {
  if (x < 0) return 0;
  if (x >= count.greatest()) return 1;
  // From the smaller tail, so that a value near 1 is the nearest double.
  const Tails at = count.tails(floor(x));
  return at.log_lower < at.log_upper ? exp(at.log_lower) : 1 - exp(at.log_upper);
}

/// The least k with P(X <= k) >= u.
template <class Count> double count_quantile(const Count& count, double u) {
  if (!(count.variance() > 0 && count.variance() < infinity()))
    return count.variance() == 0 ? count.mean() : not_a_number();
  if (!(u > 0 && u < 1)) return u == 0 ? 0 : (u == 1 ? count.greatest() : not_a_number());
  // Rounding must not push a u that is exactly at a step on to the next value.
  constexpr double slack = 1e-12;
  if (count.mean() < 30 && count.skew_times_sd() >= 0 && u < 0.999) {
    double k = 0;
    double mass = exp(count.log_mass(0));
    double below = mass;
    while (below < u - slack * lesser(u, 1 - u) - 1e-14 * u && k < count.greatest()) {
      mass *= count.ratio(k++);
      below += mass;
    }
    return k;
  }
  // Start from Cornish and Fisher's guess, and walk with the probability of the nearer tail.
  const double z = norminv(u);
  double k =
      rint(count.mean() + z * sqrt(count.variance()) + count.skew_times_sd() * (z * z - 1) / 6);
  k = lesser(greater(k, 0.0), count.greatest() - 1);
  const auto reaches = [&](const Tails& at) {
    return u <= 0.5 ? at.log_lower >= log(u) - slack : 1 - exp(at.log_upper - slack) >= u;
  };
  const Tails at = count.tails(k);
  const bool enough = reaches(at);
  // The guess is nearly always right or one short, which the mass at one point settles.
  const double mass = exp(count.log_mass(enough ? k : k + 1));
  const double gap = u <= 0.5 ? fabs(exp(at.log_lower) - u) : fabs(exp(at.log_upper) - (1 - u));
  const double margin = 1e-9 * mass + 2 * slack * lesser(u, 1 - u) + 0x1p-52 * u;
  if (gap + margin < mass) return enough ? k : k + 1;

  double low = k;
  double high = k;
  for (double step = 1; enough ? (low >= 0 && reaches(count.tails(low)))
                               : (high < count.greatest() && !reaches(count.tails(high)));
       step *= 2) {
    if (enough) low = greater(low - step, -1.0);
    if (!enough) high = lesser(high + step, count.greatest());
  }
  while (high - low > 1 && high < 0x1p53) {
    const double middle = floor((low + high) / 2);
    (reaches(count.tails(middle)) ? high : low) = middle;
  }
  return high;
}

}  // namespace tombola::special
