// Logistic and Poisson regression by iteratively reweighted least squares, with a fit in each lane.
// As in algebra.hpp, the answer is followed by a flag, and is NaN unless that is 0.
#pragma once

#include "core/kernel/algebra.hpp"

namespace tombola::algebra {

inline constexpr double dependent_columns_flag = 1;
inline constexpr double no_convergence_flag = 2;

/// At a linear predictor: the observation less its mean, and its variance.
template <class T> struct RowFit {
  T residual;
  T weight;
};

struct Logistic {
  template <class T> static TOMBOLA_INLINE T start(T y) { return (2.0 * y - 1.0) * 1.1; }
  /// Both keep their digits when the mean is near 0 or 1, or separation would pass for convergence.
  template <class T> static TOMBOLA_INLINE RowFit<T> fit(T predictor, T y) {
    const T odds = exp(greater(-fabs(predictor), T(-700.0)));
    const T likelier = 1.0 / (1.0 + odds);
    const T rarer = odds * likelier;
    return {select(predictor < T(0.0), y - rarer, (y - 1.0) + rarer), likelier * rarer};
  }
};

struct LogLinear {
  template <class T> static TOMBOLA_INLINE T start(T y) { return log(y + 0.1); }
  template <class T> static TOMBOLA_INLINE RowFit<T> fit(T predictor, T y) {
    const T mean = exp(greater(predictor, T(-700.0)));
    return {y - mean, mean};
  }
};

/// Replaces the lower triangle of `a` by the inverse of its Cholesky factor. Returns whether each
/// column is further from the span of the earlier ones than a millionth of its length.
template <class T> TOMBOLA_INLINE auto invert_factor(Matrix<T> a) {
  const T failed = factor_symmetric(a, 1e-12);
  for (i64 j = 0; j < a.rows; ++j) a(j, j) = 1.0 / a(j, j);
  for (i64 j = 0; j < a.rows; ++j) {
    for (i64 i = j + 1; i < a.rows; ++i) {
      T sum(0.0);
      for (i64 k = j; k < i; ++k) sum = fma(a(i, k), a(k, j), sum);
      a(i, j) = -sum * a(i, i);
    }
  }
  return failed == T(0.0);
}

/// One pass over the rows, for the information matrix's lower triangle and the score. Returns the most
/// that the last step moved a predictor. The first pass starts from the observations, not from `fit`.
template <class Family, class T, class X, class Y>
TOMBOLA_INLINE T add_rows(Matrix<X> x, Matrix<Y> y, bool is_first, Matrix<T> fit, const T* step,
                          Matrix<T> information, T* score) {
  for (i64 j = 0; j < x.columns; ++j) {
    score[j] = T(0.0);
    for (i64 k = 0; k <= j; ++k) information(j, k) = T(0.0);
  }
  T most(0.0);
  for (i64 i = 0; i < x.rows; ++i) {
    const T seen = widened<T>(y(i, 0));
    T predictor = is_first ? Family::start(seen) : T(0.0);
    T moved(0.0);
    for (i64 j = 0; j < x.columns; ++j) {
      predictor = fma(widened<T>(x(i, j)), fit(j, 0), predictor);
      moved = fma(widened<T>(x(i, j)), step[j], moved);
    }
    most = greater(fabs(moved), most);
    RowFit<T> row = Family::fit(predictor, seen);
    if (is_first) row.residual = fma(row.weight, predictor, row.residual);
    for (i64 j = 0; j < x.columns; ++j) {
      const T item = widened<T>(x(i, j));
      score[j] = fma(item, row.residual, score[j]);
      for (i64 k = 0; k <= j; ++k)
        information(j, k) = fma(item * row.weight, widened<T>(x(i, k)), information(j, k));
    }
  }
  return most;
}

/// The answer has a row for each column of `x`: its coefficient, and that one's standard error. `work`
/// has room for a square matrix and two more rows.
///
/// Newton's method squares its error, so a fit whose predictors moved by under 1e-5 is done after one
/// more step. Under separation some move by about 1 in every step, for ever.
template <class Family, class T, class X, class Y>
TOMBOLA_INLINE void glm(Matrix<X> x, Matrix<Y> y, T* result, T* work) {
  const i64 n = x.columns;
  const Matrix<T> fit{result, n, 2};
  const Matrix<T> factor{work, n, n};
  T* const score = work + n * n;
  T* const step = score + n;
  for (i64 j = 0; j < n; ++j) fit(j, 0) = fit(j, 1) = step[j] = T(0.0);
  T flag(no_convergence_flag);
  auto is_open = flag != T(0.0);
  for (int pass = 0; pass < 30 && any(is_open); ++pass) {
    const T moved = add_rows<Family>(x, y, pass == 0, fit, step, factor, score);
    T check(0.0);
    for (i64 j = 0; j < n; ++j) check = fma(score[j] + factor(j, j), T(0.0), check);
    const auto is_regular = invert_factor(factor) && check == T(0.0);
    if (pass == 0) flag = select(is_regular, flag, check + dependent_columns_flag);
    is_open = is_open && is_regular;
    for (i64 j = n - 1; j >= 0; --j) {
      score[j] *= factor(j, j);
      for (i64 k = 0; k < j; ++k) score[j] = fma(factor(j, k), score[k], score[j]);
    }
    for (i64 j = 0; j < n; ++j) {
      T variance(0.0);
      step[j] = T(0.0);
      for (i64 k = j; k < n; ++k) {
        step[j] = fma(factor(k, j), score[k], step[j]);
        variance = fma(factor(k, j), factor(k, j), variance);
      }
      fit(j, 0) = select(is_open, fit(j, 0) + step[j], fit(j, 0));
      fit(j, 1) = select(is_open, sqrt(variance), fit(j, 1));
    }
    if (pass > 1) flag = select(is_open && moved < T(1e-5), T(0.0), flag);
    is_open = is_open && flag != T(0.0);
  }
  write_flag(result, 2 * n, flag);
}

}  // namespace tombola::algebra
