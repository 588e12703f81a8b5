// Binomial and Poisson quantiles for all lanes at once. The fast methods give NaN where they are not
// sure of the count, and the exact function in counts.hpp settles those few lanes.
#pragma once

#include "samplers/common/counts.hpp"

namespace tombola::special {

/// Up to this mean, a count can be searched for.
inline constexpr double longest_search = 64;
/// From this variance up, the expansion is tried first.
inline constexpr double least_variance = 20;

/// The count whose normal score is w, for p up to 1/2; a Poisson count has p = 0. The expansion and
/// the bound on its error are those of Giles (2016), and of Giles and Beentjes (2024).
template <class T> TOMBOLA_INLINE T expanded_count(T w, T mean, T p) {
  const T variance = mean * (1.0 - p);
  const T sd = sqrt(variance);
  const T inverse = 1.0 / sd;
  const T pq = p * (1.0 - p);
  const T square = w * w;
  const T second = (2.0 + 2.0 * p + (1.0 - 2.0 * p) * square) * (1.0 / 6);
  const T third = (14.0 * pq - 2.0 - (1.0 + 2.0 * pq) * square) * (1.0 / 72);
  const T x = mean + second + w * (sd + third * inverse);
  const T error = (4.0 + square * (2.0 + square)) * (1.0 / 160) * inverse * inverse + 4e-15 * mean;
  const T count = floor(x + error);
  const auto is_sure =
      x - error >= count && variance >= T(least_variance) && square < lesser(variance, T(36));
  return select(is_sure, count, T(not_a_number()));
}

/// Takes each count's probability from u until nothing is left. Both are kept times k!, which saves
/// a division in each step.
template <class T, class M>
TOMBOLA_INLINE T searched_count(M wanted, T u, T mean, T p, T log_first) {
  const T odds = p / (1.0 - p);
  T ratio = fma(mean, odds, mean);
  T mass = exp(select(wanted, log_first, T(0)));
  T rest = select(wanted, u, T(0)) - mass;
  T closest = fabs(rest);
  T count(0.0);
  double factorial = 1;
  for (double k = 1; k < 2 * longest_search && !all(!(rest > T(0)));) {
    TOMBOLA_UNROLL(2)
    for (int twice = 0; twice < 2; ++twice, ++k) {
      count = select(rest > T(0), count + 1.0, count);
      mass *= ratio;
      ratio -= odds;
      rest = fma(rest, T(k), -mass);
      closest = lesser(closest * k, fabs(rest));
      factorial *= k;
    }
  }
  return select(closest > T(1e-11 * factorial) && rest < T(0), count, T(not_a_number()));
}

/// With `flipped`, of 1 - u. `log_first` is the logarithm of the probability of 0.
template <class T, class M> TOMBOLA_INLINE T fast_count(T u, M flipped, T mean, T p, T log_first) {
  T count(not_a_number());
  if (!all(!(mean * (1.0 - p) >= T(least_variance)))) {
    const T w = norminv(u);
    count = expanded_count(select(flipped, -w, w), mean, p);
  }
  const M wanted = is_nan(count) && mean <= T(longest_search) && mean >= T(0);
  if (all(!wanted)) return count;
  return select(wanted, searched_count(wanted, select(flipped, 1.0 - u, u), mean, p, log_first),
                count);
}

template <class T> TOMBOLA_INLINE T poisson_quantile(T u, T mean) {
  const T count = fast_count(u, decltype(u < u)(false), mean, T(0), -mean);
  return recompute_where(
      is_nan(count), count, [](double v, double m) { return count_quantile(Poisson{m}, v); }, u,
      mean);
}

/// Above a p of 1/2, the failures are counted.
template <class T> TOMBOLA_INLINE T binomial_quantile(T u, T n, T p) {
  const auto flipped = p > T(0.5);
  const T less_likely = select(flipped, 1.0 - p, p);
  const T count =
      fast_count(u, flipped, n * less_likely, less_likely, n * log_complement(less_likely));
  return recompute_where(
      is_nan(count), select(flipped, n - count, count),
      [](double v, double trials, double share) {
        return count_quantile(Binomial{trials, share}, v);
      },
      u, n, p);
}

}  // namespace tombola::special
