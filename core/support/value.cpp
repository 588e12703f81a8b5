#include "core/support/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/support/text.hpp"

namespace tombola {

std::string Shape::described() const {
  if (rank == 0) return "a single value";
  if (rank == 1) return "a vector of " + with_commas(rows);
  return fmt::format("a {} by {} matrix", with_commas(rows), with_commas(columns));
}

std::optional<Shape> broadcast_shape(Shape a, Shape b) {
  if (a.rank < b.rank) std::swap(a, b);
  if (a.rank == 2 && b.rank == 1) b = Shape::matrix(1, b.rows);
  const auto fits = [](i64 x, i64 y) { return x == y || x == 1 || y == 1; };
  if (!fits(a.rows, b.rows) || !fits(a.columns, b.columns)) return std::nullopt;
  return Shape{a.rank, a.rows == 1 ? b.rows : a.rows, a.columns == 1 ? b.columns : a.columns};
}

bool has_nan(const Value& value) {
  return std::ranges::any_of(value.items, [](double x) { return std::isnan(x); });
}

}  // namespace tombola
