// Shapes, and the arrays of numbers that the host computes with.
#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tombola/detail/scalar.hpp"

namespace tombola {

/// A vector of n items has n rows and one column.
struct Shape {
  int rank = 0;
  i64 rows = 1;
  i64 columns = 1;

  static Shape vector(i64 n) { return {1, n, 1}; }
  static Shape matrix(i64 rows, i64 columns) { return {2, rows, columns}; }

  i64 size() const { return rows * columns; }
  /// The shape of one item along the first axis.
  Shape row() const { return rank == 2 ? vector(columns) : Shape(); }
  /// "a single value", "a vector of 3", "a 3 by 4 matrix"
  std::string described() const;

  auto operator<=>(const Shape&) const = default;
};

/// As numpy broadcasts; nothing if the shapes do not fit.
std::optional<Shape> broadcast_shape(Shape a, Shape b);

/// Items row by row. A truth value is 0, 1 or NaN, and a text is its code.
struct Value {
  Shape shape;
  std::vector<double> items;
};
using SharedValue = std::shared_ptr<const Value>;

bool has_nan(const Value& value);

/// The names of the items along one axis; null if they have none.
using Labels = std::shared_ptr<const std::vector<std::string>>;

/// The most items that an array held in memory may have.
#if defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
inline constexpr i64 most_items = i64{1} << 14;  // Or a fuzzer would spend its time filling arrays.
#else
inline constexpr i64 most_items = i64{1} << 28;
#endif

}  // namespace tombola
