// The incomplete gamma and beta functions and their inverses, accurate in both tails.
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::special {

inline constexpr double half_log_two_pi = 0.9189385332046728;
/// The series and fractions need about sqrt(shape) terms.
inline constexpr int most_terms = 1'000'000;

/// lgamma(x) less Stirling's approximation, from 1/x. It is within 1e-13 from x = 9 up.
template <class T> TOMBOLA_INLINE T stirling_series(T inverse) {
  const double series[] = {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188};
  return polynomial(inverse * inverse, series) * inverse;
}

/// The same for any x above 0.
TOMBOLA_OUTLINE double stirling_error(double x) {
  if (x < 15) return lgamma(x) - ((x - 0.5) * log(x) - x + half_log_two_pi);
  return stirling_series(1 / x);
}

/// k log(k/mean) + mean - k, where log(mean) is given too in case mean has underflowed. Written so,
/// the large terms of a log density cancel on paper and not in rounding (Loader 2000).
TOMBOLA_OUTLINE double deviance(double k, double mean, double log_mean) {
  const double t = (mean - k) / k;
  return fabs(t) < 0.5 ? k * (t - log1p(t)) : k * (log(k) - log_mean) + mean - k;
}

/// A distribution at one point of a scale on which its density is log-concave.
struct Tails {
  double log_lower;
  double log_upper;
  double log_density;
  /// Of the log density.
  double slope;

  double log_tail(bool is_lower) const { return is_lower ? log_lower : log_upper; }
};

/// The logarithms of the probabilities below and above a point, and its normal score, from the
/// logarithm of one of those tails.
struct Target {
  Target(double log_tail, bool is_lower)
      : log_lower(is_lower ? log_tail : log1p(-exp(log_tail))),
        log_upper(is_lower ? log1p(-exp(log_tail)) : log_tail),
        z((is_lower ? -1 : 1) * from_log_normal_tail(log_tail)) {}

  double log_lower;
  double log_upper;
  double z;
};

TOMBOLA_OUTLINE Tails from_tail(bool is_lower, double log_tail, double log_density, double slope) {
  log_tail = lesser(log_tail, 0.0);
  const double other = log_tail > -0.7 ? log(-expm1(log_tail)) : log1p(-exp(log_tail));
  return {is_lower ? log_tail : other, is_lower ? other : log_tail, log_density, slope};
}

/// b0 + a1/(b1 + a2/(b2 + ...)) by Lentz's method; `terms(n, a, b)` sets a_n and b_n.
template <class F> double continued_fraction(double b0, F terms) {
  const auto nonzero = [](double x) { return fabs(x) < 1e-300 ? 1e-300 : x; };
  double value = nonzero(b0);
  double c = value;
  double d = 0;
  for (int n = 1; n < most_terms; ++n) {
    double a = 0;
    double b = 0;
    terms(n, a, b);
    d = 1 / nonzero(b + a * d);
    c = nonzero(b + a / c);
    value *= c * d;
    if (!(fabs(c * d - 1) > 3e-16)) break;
  }
  return value;
}

/// The logarithm of a density at an end of its support, where it goes as c x^(shape - 1).
inline double log_density_at_end(double shape, double c) {
  return shape == 1 ? log(c) : (shape < 1 ? infinity() : -infinity());
}

/// Of log(X) at y, for X gamma with this shape and scale 1.
class LogGamma {
 public:
  explicit LogGamma(double shape)
      : shape_(shape), log_peak_(0.5 * log(shape) - half_log_two_pi - stirling_error(shape)) {}

  TOMBOLA_OUTLINE Tails operator()(double y) const {
    const double x = exp(y);
    if (x == infinity()) return {0, -infinity(), -infinity(), -infinity()};
    const double log_density = log_peak_ - deviance(shape_, x, y);
    if (x < shape_ + 1 + 2 * lesser(shape_, 1.0)) {
      double sum = 1;
      double term = 1;
      for (int n = 1; n < most_terms && term > 1e-17 * sum; ++n) sum += term *= x / (shape_ + n);
      return from_tail(true, log_density + log(sum / shape_), log_density, shape_ - x);
    }
    const double fraction = continued_fraction(x + 1 - shape_, [&](int n, double& a, double& b) {
      a = n * (shape_ - n);
      b = x + 1 - shape_ + 2 * n;
    });
    return from_tail(false, log_density - log(fraction), log_density, shape_ - x);
  }

  /// Of X itself.
  double log_density_at(double x) const {
    if (x <= 0 || x == infinity()) return x == 0 ? log_density_at_end(shape_, 1) : -infinity();
    return log_peak_ - deviance(shape_, x, log(x)) - log(x);
  }

  /// Near the point with this tail: Wilson and Hilferty's, or else from the series' first term.
  double guess(const Target& target) const {
    const double root = 1 - 1 / (9 * shape_) + target.z / (3 * sqrt(shape_));
    const double least = (target.log_lower + lgamma(shape_ + 1)) / shape_;
    return root > 0 ? greater(least, log(shape_) + 3 * log(root)) : least;
  }

 private:
  double shape_;
  double log_peak_;
};

/// Of log(X/(1 - X)) at y, for X beta(a, b).
class LogitBeta {
 public:
  LogitBeta(double a, double b)
      : a_(a),
        b_(b),
        log_peak_(0.5 * (log(a) + log(b / (a + b))) - half_log_two_pi + stirling_error(a + b) -
                  stirling_error(a) - stirling_error(b)) {}

  TOMBOLA_OUTLINE Tails operator()(double y) const {
    if (fabs(y) == infinity()) return {lesser(y, 0.0), lesser(-y, 0.0), -infinity(), 0};
    const double spill = log1p(exp(-fabs(y)));
    const double log_x = lesser(y, 0.0) - spill;
    const double log_rest = lesser(-y, 0.0) - spill;
    const double x = exp(log_x);
    const double rest = exp(log_rest);
    const double log_density = logit_log_density(x, log_x, rest, log_rest);
    const bool is_lower = x * (b_ + 1) < rest * (a_ + 1);
    const double fraction =
        is_lower ? lower_fraction(a_, b_, x, rest) : lower_fraction(b_, a_, rest, x);
    return from_tail(is_lower, log_density - log(fraction), log_density, a_ * rest - b_ * x);
  }

  /// Of X itself, where `rest` is 1 - x.
  double log_density_at(double x, double rest) const {
    if (x < 0 || rest < 0) return -infinity();
    if (x == 0 || rest == 0)
      return x == 0 ? log_density_at_end(a_, b_) : log_density_at_end(b_, a_);
    return logit_log_density(x, log(x), rest, log(rest)) - log(x) - log(rest);
  }

  /// Near the point with this tail: a normal curve's, held within the tails' straight lines.
  double guess(const Target& target) const {
    const double log_beta = a_ * log(a_ / (a_ + b_)) + b_ * log(b_ / (a_ + b_)) - log_peak_;
    const double least = (target.log_lower + log(a_) + log_beta) / a_;
    const double greatest = -(target.log_upper + log(b_) + log_beta) / b_;
    return lesser(greater(log(a_ / b_) + target.z * sqrt(1 / a_ + 1 / b_), least), greatest);
  }

 private:
  double logit_log_density(double x, double log_x, double rest, double log_rest) const {
    const double n = a_ + b_;
    return log_peak_ - deviance(a_, n * x, log(n) + log_x) -
           deviance(b_, n * rest, log(n) + log_rest);
  }

  /// DiDonato and Morris's form (1992), which takes 1 - x as given and so keeps its digits.
  static double lower_fraction(double a, double b, double x, double rest) {
    const double lead = a * rest - b * x + 1;
    return continued_fraction(a * lead / (a + 1), [&](int m, double& top, double& bottom) {
      const double odd = a + 2 * m - 1;
      // In this order, a tiny shape is neither lost beside m nor squared to 0.
      top = (a + (m - 1)) / odd * (a + b + (m - 1)) / odd * m * (b - m) * x * x;
      bottom = m + m * (b - m) * x / odd + (a + m) * (lead + m * (1 + rest)) / (odd + 2);
    });
  }

  double a_;
  double b_;
  double log_peak_;
};

/// The point with a tail of exp(target), which is at most 1/2. The logarithm of either tail is
/// concave, so Newton's method on it converges from anywhere; Halley's correction is used once it
/// is small.
template <class Distribution> TOMBOLA_OUTLINE double from_log_tail(const Distribution& distribution,
                                                                   double target, bool is_lower) {
  if (target == -infinity()) return is_lower ? -infinity() : infinity();
  double y = distribution.guess({target, is_lower});
  for (int attempt = 0; attempt < 200; ++attempt) {
    const Tails at = distribution(y);
    const double log_tail = at.log_tail(is_lower);
    const double rate = (is_lower ? 1 : -1) * exp(at.log_density - log_tail);
    const double reach = 3 + fabs(y);
    const double newton = greater(lesser((target - log_tail) / rate, reach), -reach);
    const double bend = newton * (at.slope - rate) / 2;
    y += fabs(bend) < 0.5 ? newton / (1 + bend) : newton;
    // Halley's error is about the step times the square of these.
    if (!(fabs(bend) > 1e-5 || fabs(target - log_tail) > 1e-5 || fabs(newton) > 1e-3 * reach))
      break;
  }
  return y;
}

/// The point with probability `lower` below it and `upper` above it; the smaller must be accurate.
template <class Distribution>
double inverse(const Distribution& distribution, double lower, double upper) {
  if (!(lower >= 0 && upper >= 0)) return not_a_number();
  return from_log_tail(distribution, log(lesser(lower, upper)), lower <= upper);
}

inline double gamma_quantile(double lower, double upper, double shape) {
  return exp(inverse(LogGamma(shape), lower, upper));
}

inline Tails gamma_tails(double x, double shape) {
  return x <= 0 ? Tails{-infinity(), 0, -infinity(), 0} : LogGamma(shape)(log(x));
}

inline double logistic(double y) { return y < 0 ? exp(y) / (1 + exp(y)) : 1 / (1 + exp(-y)); }

inline double beta_quantile(double lower, double upper, double a, double b) {
  return logistic(inverse(LogitBeta(a, b), lower, upper));
}

/// At the point that is `from_low` above the beta's low end and `to_high` below its high end.
inline Tails beta_tails(double from_low, double to_high, double a, double b) {
  return LogitBeta(a, b)(log(greater(0.0, from_low)) - log(greater(0.0, to_high)));
}

}  // namespace tombola::special
