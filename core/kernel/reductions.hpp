// Reductions over the items of one sample. Each takes an item, with or without a mask, and gives
// its result so far. `join_threads` combines those of the threads that have divided a loop.
#pragma once

#include "core/kernel/arithmetic.hpp"

namespace tombola::reductions {

struct Adding;

/// `Step` has the identity, and combines two values.
template <class Step> class Fold {
 public:
  TOMBOLA_INLINE void add(F64 x) { total_ = Step::combine(total_, x); }
  TOMBOLA_INLINE void add(F64 x, Truth mask) {
    if constexpr (same_type<Step, Adding>) total_ = add_where(total_, mask, x);
    if constexpr (!same_type<Step, Adding>) add(where(mask, x, F64(Step::identity())));
  }
  TOMBOLA_INLINE void join_threads() {
    total_ = across_threads(total_, [](F64 a, F64 b) { return Step::combine(a, b); });
  }
  TOMBOLA_INLINE F64 result() const { return total_; }

 private:
  F64 total_{Step::identity()};
};

struct Adding {
  static TOMBOLA_INLINE double identity() { return 0; }
  static TOMBOLA_INLINE F64 combine(F64 a, F64 b) { return a + b; }
};
struct Multiplying {
  static TOMBOLA_INLINE double identity() { return 1; }
  static TOMBOLA_INLINE F64 combine(F64 a, F64 b) { return a * b; }
};
struct Lowering {
  static TOMBOLA_INLINE double identity() { return infinity(); }
  static TOMBOLA_INLINE F64 combine(F64 a, F64 b) { return minimum(a, b); }
};
struct Raising {
  static TOMBOLA_INLINE double identity() { return -infinity(); }
  static TOMBOLA_INLINE F64 combine(F64 a, F64 b) { return maximum(a, b); }
};

using Sum = Fold<Adding>;
using Product = Fold<Multiplying>;
using Minimum = Fold<Lowering>;
using Maximum = Fold<Raising>;

/// The same for items that cannot be NaN.
struct PlainLowering : Lowering {
  static TOMBOLA_INLINE F64 combine(F64 a, F64 b) { return lesser(b, a); }
};
struct PlainRaising : Raising {
  static TOMBOLA_INLINE F64 combine(F64 a, F64 b) { return greater(b, a); }
};
using PlainMinimum = Fold<PlainLowering>;
using PlainMaximum = Fold<PlainRaising>;

/// The position of the first least item, among those that are selected.
template <class Step> class PlaceOfLeast {
 public:
  TOMBOLA_INLINE void add(F64 x) {
    consider(x);
    count_ += F64(1.0);
  }
  TOMBOLA_INLINE void add(F64 x, Truth mask) {
    consider(where(mask, x, F64(infinity())));
    count_ = add_where(count_, mask, F64(1.0));
  }
  TOMBOLA_INLINE F64 result() const {
    if constexpr (same_type<Step, PlainLowering>) return place_;
    return set_nan(place_, is_nan(least_) || count_ == F64(0.0));
  }

 private:
  TOMBOLA_INLINE void consider(F64 x) {
    place_ = select(x < least_, count_, place_);
    least_ = Step::combine(least_, x);
  }

  F64 least_{infinity()};
  F64 place_{0.0};
  F64 count_{0.0};
};
using ArgMin = PlaceOfLeast<Lowering>;
using PlainArgMin = PlaceOfLeast<PlainLowering>;

/// Whether some item is `Sought`. An `all` seeks a false one.
template <bool Sought> class Search {
 public:
  TOMBOLA_INLINE void add(Truth x) {
    found_ = found_ || (Sought ? x.holds : !x.holds);
    unknown_ = unknown_ || x.unknown;
  }
  TOMBOLA_INLINE void add(Truth x, Truth mask) { add(where(mask, x, known(Mask(!Sought)))); }
  TOMBOLA_INLINE void join_threads() {
    if constexpr (on_gpu) found_ = Mask(group_any(found_));
    if constexpr (on_gpu) unknown_ = Mask(group_any(unknown_));
  }
  /// Where no later item can change the result, unless it is NaN.
  TOMBOLA_INLINE Mask settled() const { return found_; }
  TOMBOLA_INLINE Truth result() const { return {Sought ? found_ : !found_, unknown_}; }

 private:
  Mask found_{false};
  Mask unknown_{false};
};
using Any = Search<true>;
using All = Search<false>;

/// The sum of the squared deviations from the mean, in one pass. Items are measured from the first,
/// so that a far origin costs no digits, and equal items give exactly 0.
class SquaredDeviations {
 public:
  TOMBOLA_INLINE void add(F64 x) {
    if (any(unmasked_++ == 0)) first_ = x;
    add_deviation(x - first_);
  }
  TOMBOLA_INLINE void add(F64 x, Truth mask) {
    first_ = select(count_ > F64(0.0), first_, x);
    count_ = add_where(count_, known(mask.holds), F64(1.0));
    add_deviation(where(mask, x - first_, F64(0.0)));
  }
  TOMBOLA_INLINE F64 result() const {
    const F64 correction = sum_ * (sum_ / greater(count_ + F64(unmasked_), F64(1.0)));
    // Squares that have overflowed stay infinite, as they would in two passes.
    return select(is_finite(sum_) && !is_finite(squares_), squares_,
                  greater(F64(0.0), squares_ - correction));
  }

 private:
  TOMBOLA_INLINE void add_deviation(F64 deviation) {
    sum_ += deviation;
    squares_ = fma(deviation, deviation, squares_);
  }

  /// The items that came without a mask are counted once for all lanes.
  int unmasked_ = 0;
  F64 first_{0.0};
  F64 count_{0.0};
  F64 sum_{0.0};
  F64 squares_{0.0};
};

/// A sum of products in two alternating parts, so that each step need not wait for the last.
class DotProduct {
 public:
  TOMBOLA_INLINE void add(F64 a, F64 b, bool wanted = true) {
    if (!wanted) return;
    const F64 sum = fma(a, b, next_);
    next_ = other_;
    other_ = sum;
  }
  TOMBOLA_INLINE void join_threads() {
    next_ = across_threads(result(), [](F64 a, F64 b) { return a + b; });
    other_ = F64(0.0);
  }
  TOMBOLA_INLINE F64 result() const { return next_ + other_; }

 private:
  F64 next_{0.0};
  F64 other_{0.0};
};

}  // namespace tombola::reductions
