#include "core/ir/type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace tombola {

Range joined(const Range& a, const Range& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

Type whole_type(Shape shape, Range range) {
  return {range.is_finite() && range.low >= 0 ? Element::index : Element::integer, shape, range};
}

Type Type::of(const Value& value, bool boolean) {
  Range range{HUGE_VAL, -HUGE_VAL, false};
  bool whole = true;
  for (const double x : value.items) {
    range = std::isnan(x) ? Range{range.low, range.high, true} : joined(range, {x, x, false});
    whole = whole && !(x > std::floor(x));
  }
  if (range.low > range.high) range.low = range.high = 0;
  if (boolean) return {Element::boolean, value.shape, {0, 1, range.may_be_nan}};
  return whole ? whole_type(value.shape, range) : Type{Element::f64, value.shape, range};
}

std::string Type::described() const {
  constexpr std::array names{"bool", "index", "integer", "f32", "f64"};
  std::string text = names[static_cast<int>(element)];
  if (shape.rank == 1) text += fmt::format("[{}]", shape.rows);
  if (shape.rank == 2) text += fmt::format("[{}, {}]", shape.rows, shape.columns);
  if (!is_boolean() && (std::isfinite(range.low) || std::isfinite(range.high)))
    text += fmt::format(" in {:.4g}..{:.4g}", range.low, range.high);
  return range.may_be_nan ? text + " or NaN" : text;
}

}  // namespace tombola
