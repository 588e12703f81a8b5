#include "core/support/algebra.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <cmath>

#include "core/support/text.hpp"

namespace tombola {
namespace {

using Matrix = Eigen::MatrixXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix matrix_of(const Value& value) {
  return Eigen::Map<const RowMajor>(value.items.data(), value.shape.rows, value.shape.columns);
}

Value value_of(const Matrix& matrix, int rank) {
  Value value{{rank, matrix.rows(), matrix.cols()}, std::vector<double>(matrix.size())};
  Eigen::Map<RowMajor>(value.items.data(), matrix.rows(), matrix.cols()) = matrix;
  return value;
}

void check_entries(const Matrix& c, std::string_view what, const Position& position) {
  for (Eigen::Index i = 0; i < c.rows(); ++i) {
    if (!(c(i, i) >= 0) || std::isinf(c(i, i))) {
      fail(position, "{} is not positive semi-definite: the variance at [{}, {}] is {}", what, i, i,
           number_text(c(i, i)));
    }
    for (Eigen::Index j = 0; j < i; ++j) {
      const double largest = std::sqrt(c(i, i)) * std::sqrt(c(j, j));
      if (!(std::fabs(c(i, j) - c(j, i)) <= 1e-10 * largest)) {
        fail(position, "{} is not symmetric: entry [{}, {}] is {}, but [{}, {}] is {}", what, i, j,
             number_text(c(i, j)), j, i, number_text(c(j, i)));
      }
      if (std::fabs(c(i, j)) > largest * (1 + 1e-10)) {
        fail(position,
             "{} is not positive semi-definite: entry [{}, {}] is {}, beyond the {} that "
             "its variances allow",
             what, j, i, number_text(c(i, j)), number_text(largest));
      }
    }
  }
}

/// Cholesky's method, leaving a column of zeros for an item that the earlier ones determine.
Matrix triangular_factor(const Matrix& correlation) {
  const Eigen::Index n = correlation.rows();
  Matrix factor = Matrix::Zero(n, n);
  for (Eigen::Index j = 0; j < n; ++j) {
    const Eigen::VectorXd rest =
        correlation.col(j).tail(n - j) -
        factor.bottomLeftCorner(n - j, j) * factor.row(j).head(j).transpose();
    if (rest(0) > 1e-15 * static_cast<double>(n))
      factor.col(j).tail(n - j) = rest / std::sqrt(rest(0));
  }
  return factor;
}

/// The eigenvectors, that of the largest eigenvalue first, each times the root of its eigenvalue if
/// `scaled`. An eigenvalue that is only rounding counts as 0.
Matrix principal_axes(const Eigen::SelfAdjointEigenSolver<Matrix>& solver, bool scaled) {
  Matrix axes = solver.eigenvectors().rowwise().reverse();
  const Eigen::VectorXd values = solver.eigenvalues().reverse();
  for (Eigen::Index j = 0; scaled && j < axes.cols(); ++j)
    axes.col(j) *= values(j) > 0x1p-51 * values(0) ? std::sqrt(values(j)) : 0;
  return axes;
}

/// An eigenvector's sign is arbitrary, so each column is turned to end in a positive number.
Matrix with_signs_fixed(Matrix factor) {
  for (Eigen::Index j = 0; j < factor.cols(); ++j) {
    if (factor(factor.rows() - 1, j) < 0) factor.col(j) *= -1;
  }
  return factor;
}

// Nearly parallel columns, such as ones beside timestamps, need the extra digits.
using LongMatrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;
using LongVector = Eigen::Matrix<long double, Eigen::Dynamic, 1>;
using Decomposition = Eigen::CompleteOrthogonalDecomposition<LongMatrix>;

/// Powers of two that bring the largest item of each column near 1.
LongVector column_scales(const LongMatrix& a) {
  LongVector scales(a.cols());
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    const long double largest = a.col(j).cwiseAbs().maxCoeff();
    scales(j) = std::isnormal(largest) ? std::ldexp(1.0L, -std::ilogb(largest)) : 1;
  }
  return scales;
}

/// The solution, and the rank. Columns that agree but for the rounding of doubles count as one.
std::pair<LongMatrix, Eigen::Index> scaled_solution(const LongMatrix& a, const LongMatrix& b) {
  const LongVector scales = column_scales(a);
  Decomposition scaled(a.rows(), a.cols());
  scaled.setThreshold(0x1p-52L * std::min(a.rows(), a.cols())).compute(a * scales.asDiagonal());
  const Eigen::Index rank = scaled.rank();
  if (rank == a.cols() || rank == 0) return {scales.asDiagonal() * scaled.solve(b), rank};
  // The least norm is that in the user's own units, so the independent equations are solved unscaled.
  const LongMatrix basis = scaled.householderQ() * LongMatrix::Identity(a.rows(), rank);
  Decomposition independent(rank, a.cols());
  independent.setThreshold(0).compute(basis.transpose().lazyProduct(a));
  return {independent.solve(LongMatrix(basis.transpose().lazyProduct(b))), rank};
}

}  // namespace

Value least_squares(const Value& a, const Value& b) {
  const LongMatrix left = matrix_of(a).cast<long double>();
  const LongMatrix right = matrix_of(b).cast<long double>();
  if (!left.allFinite()) {
    return value_of(Matrix::Constant(left.cols(), right.cols(), NAN), b.shape.rank);
  }
  if (left.rows() <= left.cols()) {
    // If every equation can be met, each may be in a unit of its own too.
    const LongVector rows = column_scales((left * column_scales(left).asDiagonal()).transpose());
    const auto [x, rank] = scaled_solution(rows.asDiagonal() * left, rows.asDiagonal() * right);
    if (rank == left.rows()) return value_of(x.cast<double>(), b.shape.rank);
  }
  return value_of(scaled_solution(left, right).first.cast<double>(), b.shape.rank);
}

Value covariance_factor(const Value& covariance, Factoring how, std::string_view what,
                        const Position& position) {
  if (covariance.shape.rank != 2 || covariance.shape.rows != covariance.shape.columns ||
      covariance.shape.rows == 0) {
    fail(position, "{} must be a square matrix with some items, not {}", what,
         covariance.shape.described());
  }
  const Matrix c = matrix_of(covariance);
  check_entries(c, what, position);
  // Judge the correlations, so that a fault among small variances is not lost beside large ones.
  const Eigen::VectorXd sd = c.diagonal().cwiseSqrt();
  const Eigen::VectorXd scale = (sd.array() > 0).select(sd.cwiseInverse(), 0);
  const Matrix correlation = scale.asDiagonal() * c * scale.asDiagonal();
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(correlation);
  if (solver.eigenvalues()(0) < -1e-12 * static_cast<double>(c.rows())) {
    fail(position, "{} is not positive semi-definite: it has the eigenvalue {:.4g}", what,
         Eigen::SelfAdjointEigenSolver<Matrix>(c).eigenvalues()(0));
  }
  if (how == Factoring::triangular)
    return value_of(sd.asDiagonal() * triangular_factor(correlation), 2);
  const Matrix factor = sd.asDiagonal() * principal_axes(solver, true);
  if (how == Factoring::standardized) return value_of(with_signs_fixed(factor), 2);
  // Turning a factor keeps each row's length, so a small variance survives beside a large one.
  const Matrix unit = factor / std::max(sd.maxCoeff(), 0x1p-1000);
  const Eigen::SelfAdjointEigenSolver<Matrix> turning(unit.transpose() * unit);
  return value_of(with_signs_fixed(factor * principal_axes(turning, false)), 2);
}

}  // namespace tombola
