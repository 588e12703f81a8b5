#include "core/formula/algebra.hpp"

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
      const double largest = std::sqrt(c(i, i) * c(j, j));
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
    if (rest(0) > 1e-13) factor.col(j).tail(n - j) = rest / std::sqrt(rest(0));
  }
  return factor;
}

Matrix principal_factor(const Matrix& covariance) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(covariance);
  Matrix factor = solver.eigenvectors().rowwise().reverse();
  for (Eigen::Index j = 0; j < factor.cols(); ++j) {
    const double size = std::sqrt(std::max(solver.eigenvalues()(factor.cols() - 1 - j), 0.0));
    factor.col(j) *= factor(factor.rows() - 1, j) < 0 ? -size : size;
  }
  return factor;
}

}  // namespace

Value least_squares(const Value& a, const Value& b) {
  return value_of(matrix_of(a).completeOrthogonalDecomposition().solve(matrix_of(b)), b.shape.rank);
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
  const auto least = [](const Matrix& m) {
    return Eigen::SelfAdjointEigenSolver<Matrix>(m, Eigen::EigenvaluesOnly).eigenvalues()(0);
  };
  if (least(correlation) < -1e-12 * static_cast<double>(c.rows())) {
    fail(position, "{} is not positive semi-definite: it has the eigenvalue {:.4g}", what,
         least(c));
  }
  if (how == Factoring::principal) return value_of(principal_factor(c), 2);
  return value_of(sd.asDiagonal() * triangular_factor(correlation), 2);
}

}  // namespace tombola
