// Distributions of counts from 0 up, and the exact functions that they share.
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
    if (k <= 0) return k == 0 ? -rate : -infinity();
    return -stirling_error(k) - deviance(k, rate, log(rate)) - 0.5 * log(k) - half_log_two_pi;
  }
  Tails tails(double k) const {
    const Tails waiting = LogGamma(k + 1)(log(rate));
    return {waiting.log_upper, waiting.log_lower, 0, 0};
  }
};

/// The failures before so many successes, which need not be a whole number.
struct NegativeBinomial {
  double successes;
  double p;

  static double greatest() { return infinity(); }
  double mean() const { return successes * (1 - p) / p; }
  double variance() const { return mean() / p; }
  double skew_times_sd() const { return (2 - p) / p; }
  double ratio(double k) const { return (successes + k) * (1 - p) / (k + 1); }

  double log_mass(double k) const {
    if (k <= 0) return k == 0 ? successes * log(p) : -infinity();
    return log(successes / (successes + k)) + Binomial{successes + k, p}.log_mass(successes);
  }
  Tails tails(double k) const { return beta_tails(p, 1 - p, successes, k + 1); }
};

/// The good items in a draw without replacement, less the `least` that it must hold.
class Hypergeometric {
 public:
  /// If some good items must be drawn, the count beyond those is that of the bad ones left behind.
  Hypergeometric(double good, double bad, double draws)
      : least(greater(draws - bad, 0.0)),
        good_(draws > bad ? bad : good),
        bad_(draws > bad ? good : bad),
        draws_(draws > bad ? good + bad - draws : draws),
        total_(greater(good + bad, 1.0)) {}

  double greatest() const { return lesser(good_, draws_); }
  double mean() const { return draws_ * good_ / total_; }
  double variance() const {
    return mean() * bad_ / total_ * (total_ - draws_) / greater(total_ - 1, 1.0);
  }
  double skew_times_sd() const { return (1 - 2 * good_ / total_) * (1 - 2 * draws_ / total_); }
  double ratio(double k) const {
    return (good_ - k) * (draws_ - k) / ((k + 1) * (bad_ - draws_ + k + 1));
  }

  /// Two binomial counts, given their sum. Any p would do, and this one keeps each term small.
  double log_mass(double k) const {
    if (greatest() == 0) return 0;
    const double p = draws_ / total_;
    return Binomial{good_, p}.log_mass(k) + Binomial{bad_, p}.log_mass(draws_ - k) -
           Binomial{total_, p}.log_mass(draws_);
  }
  /// Adds up the tail that leads away from the mean, until its terms no longer count.
  Tails tails(double k) const {
    const bool is_lower = k + 0.5 < mean();
    const double first = is_lower ? k : k + 1;
    double sum = 1;
    double term = 1;
    for (int n = 0; n < most_terms && term > 1e-17 * sum; ++n)
      sum += term *= is_lower ? 1 / ratio(first - n - 1) : ratio(first + n);
    return from_tail(is_lower, log_mass(first) + log(sum), 0, 0);
  }

  double least;

 private:
  double good_;
  double bad_;
  double draws_;
  double total_;
};

template <class Count> double count_cdf(const Count& count, double x) {
  if (x < 0) return 0;
  if (x >= count.greatest()) return 1;
  // From the smaller tail, so that a value near 1 is the nearest double.
  const Tails at = count.tails(floor(x));
  return at.log_lower < at.log_upper ? exp(at.log_lower) : 1 - exp(at.log_upper);
}

template <class Count> double count_survival(const Count& count, double x) {
  if (x < 0) return 1;
  if (x >= count.greatest()) return 0;
  const Tails at = count.tails(floor(x));
  return at.log_upper < at.log_lower ? exp(at.log_upper) : 1 - exp(at.log_lower);
}

/// Rounding must not push a probability that is exactly at a step on to the next value.
inline constexpr double step_slack = 1e-12;

/// Cornish and Fisher's guess at the count with the normal score z. It is below the greatest.
template <class Count> double guessed_count(const Count& count, double z) {
  const double k =
      rint(count.mean() + z * sqrt(count.variance()) + count.skew_times_sd() * (z * z - 1) / 6);
  return lesser(greater(k, 0.0), count.greatest() - 1);
}

/// The least count whose tails `reaches` accepts, by doubling steps from k and then bisection.
/// `enough` is whether it accepts those of k.
template <class Count, class F>
double least_count(const Count& count, double k, bool enough, F reaches) {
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

/// The least k with P(X <= k) >= u.
template <class Count> TOMBOLA_OUTLINE double count_quantile(const Count& count, double u) {
  if (!(count.variance() > 0 && count.variance() < infinity()))
    return count.variance() == 0 ? count.mean() : not_a_number();
  if (!(u > 0 && u < 1)) return u == 0 ? 0 : (u == 1 ? count.greatest() : not_a_number());
  if (count.mean() < 30 && count.skew_times_sd() >= 0 && u < 0.999) {
    double k = 0;
    double mass = exp(count.log_mass(0));
    double below = mass;
    while (below < u - step_slack * lesser(u, 1 - u) - 1e-14 * u && k < count.greatest()) {
      mass *= count.ratio(k++);
      below += mass;
    }
    return k;
  }
  // Start from a guess, and walk with the probability of the nearer tail.
  const double k = guessed_count(count, norminv(u));
  const auto reaches = [&](const Tails& at) {
    return u <= 0.5 ? at.log_lower >= log(u) - step_slack : 1 - exp(at.log_upper - step_slack) >= u;
  };
  const Tails at = count.tails(k);
  const bool enough = reaches(at);
  // The guess is nearly always right or one short, which the mass at one point settles.
  const double mass = exp(count.log_mass(enough ? k : k + 1));
  const double gap = u <= 0.5 ? fabs(exp(at.log_lower) - u) : fabs(exp(at.log_upper) - (1 - u));
  const double margin = 1e-9 * mass + 2 * step_slack * lesser(u, 1 - u) + 0x1p-52 * u;
  if (gap + margin < mass) return enough ? k : k + 1;
  return least_count(count, k, enough, reaches);
}

/// The least k with P(X > k) <= u.
template <class Count> TOMBOLA_OUTLINE double count_upper_quantile(const Count& count, double u) {
  if (!(count.variance() > 0 && count.variance() < infinity() && u > 0 && u < 1))
    return count_quantile(count, 1 - u);
  const auto reaches = [&](const Tails& at) {
    return u <= 0.5 ? at.log_upper <= log(u) + step_slack : 1 - exp(at.log_lower + step_slack) <= u;
  };
  const double k = guessed_count(count, -norminv(u));
  return least_count(count, k, reaches(count.tails(k)), reaches);
}

}  // namespace tombola::special
