// What a formula passes to a plugin: arrays to read, and places for results.
#pragma once

#include "tombola/detail/scalar.hpp"

namespace tombola {

/// A read-only view of a vector, or of a matrix row by row.
class Vector {
 public:
  Vector() = default;
  TOMBOLA_INLINE Vector(const double* first, i64 rows, i64 columns = 1, i64 stride = 1)
      : first_(first), rows_(rows), columns_(columns), stride_(stride) {}

  TOMBOLA_INLINE i64 size() const { return rows_ * columns_; }
  TOMBOLA_INLINE i64 rows() const { return rows_; }
  TOMBOLA_INLINE i64 columns() const { return columns_; }
  TOMBOLA_INLINE double operator[](i64 i) const { return first_[i * stride_]; }
  TOMBOLA_INLINE double operator()(i64 row, i64 column) const {
    return (*this)[row * columns_ + column];
  }

 private:
  const double* first_ = nullptr;
  i64 rows_ = 0;
  i64 columns_ = 1;
  i64 stride_ = 1;
};

/// Where a function puts a number. It fits `double&` but not `double`, which would lose the result.
class NumberResult {
 public:
  TOMBOLA_INLINE explicit NumberResult(double* place) : place_(place) {}
  // NOLINTBEGIN(google-explicit-constructor)
  TOMBOLA_INLINE operator double&() const { return *place_; }
  operator double() const = delete;
  // NOLINTEND(google-explicit-constructor)

 private:
  double* place_;
};

}  // namespace tombola
