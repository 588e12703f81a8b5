// Linear systems, determinants and Cholesky factors, where each lane has a matrix of its own. T is
// F64 in a kernel, and double on the host. Rows are exchanged by selects, so lanes stay together.
//
// Each function writes its answer row by row, and then a flag: 1 where it failed, and NaN where the
// matrix was not finite. In both cases the whole answer is NaN.
#pragma once

#include "core/kernel/elementary.hpp"

namespace tombola::algebra {

template <class T> struct Matrix {
  T* items;
  i64 rows;
  i64 columns;

  TOMBOLA_INLINE T& operator()(i64 i, i64 j) const { return items[i * columns + j]; }
};

template <class T> TOMBOLA_INLINE Matrix<const T> matrix(const T* items, i64 rows, i64 columns) {
  return {items, rows, columns};
}

/// An item of an operand, which may be data that all lanes share, or in single precision.
template <class T, class Item> TOMBOLA_INLINE T widened(Item x) {
  if constexpr (same_type<Item, double>) {
    return T(x);
  } else {
    return convert<double>(x);
  }
}

/// Copies a matrix, and returns 0, or NaN if an item is not finite.
template <class T, class A> TOMBOLA_INLINE T copy_checked(Matrix<A> from, T* to) {
  T check(0.0);
  for (i64 k = 0; k < from.rows * from.columns; ++k) {
    to[k] = widened<T>(from.items[k]);
    check = fma(to[k], T(0.0), check);
  }
  return check;
}

template <class T> TOMBOLA_INLINE void write_flag(T* result, i64 size, T flag) {
  result[size] = flag;
  const auto failed = flag != T(0.0);
  if (!any(failed)) return;
  for (i64 k = 0; k < size; ++k) result[k] = select(failed, T(not_a_number()), result[k]);
}

/// The power of two that brings a size to between 1 and 2.
template <class T> TOMBOLA_INLINE T unit_scale(T size) {
  using Bits = decltype(bits_of(size));
  return from_bits(Bits(0x7feUL << 52) -
                   (bits_of(lesser(size, T(0x1p1022))) & Bits(0x7ffUL << 52)));
}

/// Scales `count` items that lie `stride` apart so that the largest is near 1. Returns the factor,
/// which is a power of two and so rounds nothing.
template <class T> TOMBOLA_INLINE T equilibrate(T* items, i64 count, i64 stride) {
  T largest(0.0);
  for (i64 k = 0; k < count; ++k) largest = greater(fabs(items[k * stride]), largest);
  const T scale = unit_scale(largest);
  for (i64 k = 0; k < count; ++k) items[k * stride] *= scale;
  return scale;
}

template <class T, class M>
TOMBOLA_INLINE void swap_rows(Matrix<T> a, i64 upper, i64 lower, i64 first_column, M where) {
  for (i64 j = first_column; j < a.columns; ++j) {
    const T held = a(upper, j);
    a(upper, j) = select(where, a(lower, j), held);
    a(lower, j) = select(where, held, a(lower, j));
  }
}

/// Gaussian elimination with partial pivoting. It makes the square `a` upper triangular, and does
/// the same to the rows of `b`. Returns the sign of the permutation.
template <class T> TOMBOLA_INLINE T eliminate(Matrix<T> a, Matrix<T> b) {
  T sign(1.0);
  for (i64 k = 0; k + 1 < a.rows; ++k) {
    for (i64 i = k + 1; i < a.rows; ++i) {
      const auto is_larger = fabs(a(i, k)) > fabs(a(k, k));
      if (all(!is_larger)) continue;
      swap_rows(a, k, i, k, is_larger);
      swap_rows(b, k, i, 0, is_larger);
      sign = select(is_larger, -sign, sign);
    }
    const T pivot = select(a(k, k) == T(0.0), T(1.0), a(k, k));
    for (i64 i = k + 1; i < a.rows; ++i) {
      const T factor = -a(i, k) / pivot;
      for (i64 j = k + 1; j < a.columns; ++j) a(i, j) = fma(factor, a(k, j), a(i, j));
      for (i64 j = 0; j < b.columns; ++j) b(i, j) = fma(factor, b(k, j), b(i, j));
    }
  }
  return sign;
}

/// Reflects column j of `b` in the plane normal to v, which is column k of `a` from row k down.
/// `weight` is -2/(v @ v).
template <class T> TOMBOLA_INLINE void reflect(Matrix<T> a, i64 k, T weight, Matrix<T> b, i64 j) {
  T along(0.0);
  for (i64 i = k; i < a.rows; ++i) along = fma(a(i, k), b(i, j), along);
  along *= weight;
  for (i64 i = k; i < a.rows; ++i) b(i, j) = fma(along, a(i, k), b(i, j));
}

/// Householder's QR. It makes the tall `a` upper triangular, and reflects `b` likewise.
template <class T> TOMBOLA_INLINE void triangulate(Matrix<T> a, Matrix<T> b) {
  for (i64 k = 0; k < a.columns; ++k) {
    T squares(0.0);
    for (i64 i = k; i < a.rows; ++i) squares = fma(a(i, k), a(i, k), squares);
    const T diagonal = sqrt(squares) * select(a(k, k) < T(0.0), T(1.0), T(-1.0));
    a(k, k) -= diagonal;
    const T weight = T(1.0) / (diagonal * a(k, k));
    for (i64 j = k + 1; j < a.columns; ++j) reflect(a, k, weight, a, j);
    for (i64 j = 0; j < b.columns; ++j) reflect(a, k, weight, b, j);
    a(k, k) = diagonal;
  }
}

/// Solves u @ x = b by back substitution, in place, for the upper triangle of `u`. Returns whether
/// `u` is further than `tolerance` from singular. Small pivots alone do not show that, so this also
/// solves u @ z = ±1, with each sign chosen to make z large, which estimates the inverse's norm.
template <class T> TOMBOLA_INLINE auto substitute(Matrix<T> u, Matrix<T> b, T* z, T tolerance) {
  T norm(0.0);
  for (i64 i = u.columns - 1; i >= 0; --i) {
    T sum(0.0);
    for (i64 k = i + 1; k < u.columns; ++k) sum = fma(u(i, k), z[k], sum);
    z[i] = (select(sum < T(0.0), T(1.0), T(-1.0)) - sum) / u(i, i);
    norm += fabs(z[i]);
    for (i64 k = i + 1; k < u.columns; ++k) {
      for (i64 j = 0; j < b.columns; ++j) b(i, j) = fma(-u(i, k), b(k, j), b(i, j));
    }
    for (i64 j = 0; j < b.columns; ++j) b(i, j) /= u(i, i);
  }
  return norm * tolerance < T(1.0);
}

/// The x that solves a @ x = b, by least squares if `a` is tall. It fails if the columns of `a` are
/// dependent but for rounding. `work` has room for `a`, `b` and two more rows of `a`.
template <class T, class A, class B>
TOMBOLA_INLINE void solve(Matrix<A> a, Matrix<B> b, T* result, T* work) {
  const i64 n = a.columns;
  const Matrix<T> left{work, a.rows, n};
  const Matrix<T> right{work + a.rows * n, a.rows, b.columns};
  T* const scales = right.items + a.rows * b.columns;
  const T check = copy_checked(a, left.items);
  copy_checked(b, right.items);
  for (i64 j = 0; j < n; ++j) scales[j] = equilibrate(&left(0, j), a.rows, n);
  T tolerance(0x1p-50 * static_cast<double>(n));
  if (a.rows == n) {
    // Every equation can be met, so each may be in a unit of its own too.
    for (i64 i = 0; i < n; ++i) {
      const T scale = equilibrate(&left(i, 0), n, 1);
      for (i64 j = 0; j < b.columns; ++j) right(i, j) *= scale;
    }
    eliminate(left, right);
  } else {
    triangulate(left, right);
    // The columns are about sqrt(rows) long, and a sum over the rows may lose an ulp for each.
    const auto rows = static_cast<double>(a.rows);
    tolerance = (tolerance + T(0x1p-52 * rows)) * sqrt(T(rows));
  }
  const auto is_regular = substitute(left, right, scales + n, tolerance);
  for (i64 i = 0; i < n; ++i) {
    for (i64 j = 0; j < b.columns; ++j) result[i * b.columns + j] = right(i, j) * scales[i];
  }
  write_flag(result, n * b.columns, check + select(is_regular, T(0.0), T(1.0)));
}

/// A product whose exponent is kept apart, so that it overflows only if its final value does.
template <class T> class ScaledProduct {
 public:
  TOMBOLA_INLINE void divide_by_power_of_two(T scale) {
    exponent_ -= small_to_double(bits_of(scale) >> 52) - 1023.0;
  }
  TOMBOLA_INLINE void multiply(T x) {
    fraction_ *= x;
    divide_by_power_of_two(equilibrate(&fraction_, 1, 1));
  }
  TOMBOLA_INLINE T result() const {
    const T exponent = lesser(greater(exponent_, T(-2044.0)), T(2044.0));
    const T half = floor(exponent * 0.5);
    return fraction_ * power_of_two(half) * power_of_two(exponent - half);
  }

 private:
  static TOMBOLA_INLINE T power_of_two(T k) {
    return from_bits(bits_of(k + (0x1p52 + 1023)) << 52);
  }

  T fraction_{1.0};
  T exponent_{0.0};
};

/// It never fails. `work` has room for `a`.
template <class T, class A> TOMBOLA_INLINE void det(Matrix<A> a, T* result, T* work) {
  const i64 n = a.rows;
  const Matrix<T> u{work, n, n};
  const T check = copy_checked(a, work);
  ScaledProduct<T> product;
  for (i64 j = 0; j < n; ++j) product.divide_by_power_of_two(equilibrate(&u(0, j), n, n));
  for (i64 i = 0; i < n; ++i) product.divide_by_power_of_two(equilibrate(&u(i, 0), n, 1));
  product.multiply(eliminate(u, Matrix<T>{work, n, 0}));
  for (i64 k = 0; k < n; ++k) product.multiply(u(k, k));
  result[0] = product.result() + T(0.0);
  write_flag(result, 1, check);
}

/// Replaces a symmetric matrix, of which it reads the lower triangle, by its Cholesky factor. Returns
/// 1 if a pivot fell to `tolerance` times its first size, and else 0.
template <class T> TOMBOLA_INLINE T factor_symmetric(Matrix<T> l, double tolerance) {
  T failed(0.0);
  for (i64 j = 0; j < l.rows; ++j) {
    const T least = fabs(l(j, j)) * tolerance;
    for (i64 i = j; i < l.rows; ++i) {
      for (i64 k = 0; k < j; ++k) l(i, j) = fma(-l(i, k), l(j, k), l(i, j));
    }
    failed = select(l(j, j) > least, failed, T(1.0));
    l(j, j) = sqrt(l(j, j));
    for (i64 i = j + 1; i < l.rows; ++i) {
      l(i, j) /= l(j, j);
      l(j, i) = T(0.0);
    }
  }
  return failed;
}

/// The lower triangular L with L @ transpose(L) = a, from the lower triangle of `a`. It fails unless
/// `a` is positive definite by more than rounding.
template <class T, class A> TOMBOLA_INLINE void cholesky(Matrix<A> a, T* result, T* /*work*/) {
  const i64 n = a.rows;
  const T check = copy_checked(a, result);
  const T failed = factor_symmetric(Matrix<T>{result, n, n}, 0x1p-52 * static_cast<double>(n));
  write_flag(result, n * n, check + failed);
}

}  // namespace tombola::algebra
