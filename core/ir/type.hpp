// What is known of a value before any sample is taken: its kind of item, its shape and its range.
#pragma once

#include <cmath>
#include <string>

#include "core/support/value.hpp"

namespace tombola {

enum class Element {
  /// True, false or NaN.
  boolean,
  /// A whole number from 0 up that is never NaN, and so can name an item of an array.
  index,
  /// Any other whole number. It is held as a double, even in a single-precision model.
  integer,
  f32,
  f64,
};

/// Bounds on every item that is not NaN.
struct Range {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  bool may_be_nan = true;

  bool is_finite() const { return !may_be_nan && std::isfinite(low) && std::isfinite(high); }
  bool contains(const Range& other) const {
    return low <= other.low && other.high <= high && (may_be_nan || !other.may_be_nan);
  }
};

/// The least range that contains both.
Range joined(const Range& a, const Range& b);

struct Type {
  Element element = Element::f64;
  Shape shape;
  Range range;

  /// The numbers from 0 to `count` - 1.
  static Type index(Shape shape, i64 count) {
    return {Element::index, shape, {0, static_cast<double>(count - 1), false}};
  }
  /// The narrowest type of a constant.
  static Type of(const Value& value, bool boolean);

  bool is_boolean() const { return element == Element::boolean; }
  bool is_whole() const { return element != Element::f32 && element != Element::f64; }
  /// Whether every item names one of `count` items.
  bool indexes(i64 count) const {
    return is_whole() && !range.may_be_nan && range.low >= 0 &&
           range.high < static_cast<double>(count);
  }
  /// "f64[3] in 0..1"
  std::string described() const;
};

/// The type of whole numbers with this range: an index if the range allows it.
Type whole_type(Shape shape, Range range);

}  // namespace tombola
