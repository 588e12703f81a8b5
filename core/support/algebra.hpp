// Set-up algebra. Eigen is slow to compile, so it stays behind these functions.
#pragma once

#include "core/support/error.hpp"
#include "core/support/value.hpp"

namespace tombola {

/// The x of least norm that minimises |a x - b|. `b` is a vector or a matrix. Unless the
/// columns of `a` are dependent, their units make no difference.
Value least_squares(const Value& a, const Value& b);

enum class Factoring {
  /// Lower triangular, so that item k depends on the first k + 1 normals alone.
  triangular,
  /// Principal components, the largest first, which suits quasi-random points.
  principal,
  /// The principal components of the correlations, which do not depend on the items' units.
  standardized,
};

/// An F with F F' = covariance, which may be singular. Fails, naming `what` and the entry or
/// eigenvalue, unless it is symmetric and positive semi-definite.
Value covariance_factor(const Value& covariance, Factoring how, std::string_view what,
                        const Position& position);

}  // namespace tombola
