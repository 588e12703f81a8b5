// Sums of all the monomials, up to some degree, of variables that the pilot has standardised.
#pragma once

#include "core/kernel/accumulators/tally.hpp"

namespace tombola::outputs {

/// The monomials of degree 0 to `degree`: (variables + degree) choose degree.
TOMBOLA_INLINE constexpr int monomial_count(int variables, int degree) {
  int count = 1;
  for (int k = 1; k <= degree; ++k) count = count * (variables + k) / k;
  return count;
}

/// How a variable is standardised, as the settings hold it for each item and variable. It becomes
/// x*scale - shift, so that its fourth power neither overflows nor underflows. The first variable
/// then loses `slope` times each of the others, so that a near-perfect fit leaves its digits.
struct Standardising {
  double scale;
  double shift;
  double slope;
};

/// The sums are in depth-first order: 1, x, xx, xy, y, yy. The first is needed only with weights.
/// With `Tails`, they are followed by each variable's third and fourth powers.
template <i64 ItemCount, bool Weighted, int Variables, int Degree, bool Tails> class Moments
    : public Tally<ItemCount, 2, monomial_count(Variables, Degree) + (Tails ? 2 * Variables : 0),
                   Weighted> {
 public:
  TOMBOLA_INLINE explicit Moments(const Slots& slots) : Moments::Tally(slots) {
    TOMBOLA_UNROLL(16)
    for (int v = 0; v < Variables; ++v) first_[v] = settings()[v];
  }

  template <class... X>
  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth condition, X... values) {
    const Mask used = this->screen(visit, item, condition, (not_finite(values) || ...));
    const Standardising* const how = ItemCount == 1 ? first_ : settings() + item * Variables;
    F64 x[Variables] = {values...};
    TOMBOLA_UNROLL(16)
    for (int v = 0; v < Variables; ++v) {
      x[v] = select(used, fma(x[v], F64(how[v].scale), F64(-how[v].shift)), F64(0.0));
      if (v > 0) x[0] = fma(x[v], F64(-how[v].slope), x[0]);
    }
    this->update(item, [&](auto& share) __attribute__((always_inline)) {
      share.count(used_count, used);
      const F64 weight = Weighted ? select(used, visit.weight, F64(0.0)) : F64(1.0);
      if constexpr (Weighted) share.sums[0] += weight;
      extend<0, Degree, 1, !Weighted>(weight, x, share.sums);
      if constexpr (Tails) add_powers(x, share.sums + monomial_count(Variables, Degree));
    });
  }

 private:
  TOMBOLA_INLINE const Standardising* settings() const {
    return reinterpret_cast<const Standardising*>(this->slots.settings);
  }

  /// Adds `term` times each monomial of degree 1 to Left in the variables from First on.
  template <int First, int Left, int At, bool Unit>
  static TOMBOLA_INLINE void extend(F64 term, const F64* x, F64* sums) {
    if constexpr (First < Variables && Left > 0) {
      sums[At] = Unit ? sums[At] + x[First] : fma(term, x[First], sums[At]);
      extend<First, Left - 1, At + 1, false>(Unit ? x[First] : term * x[First], x, sums);
      extend<First + 1, Left, At + monomial_count(Variables - First, Left - 1), Unit>(term, x,
                                                                                      sums);
    }
  }

  static TOMBOLA_INLINE void add_powers(const F64* x, F64* sums) {
    TOMBOLA_UNROLL(16)
    for (int v = 0; v < Variables; ++v) {
      const F64 square = x[v] * x[v];
      sums[2 * v] = fma(square, x[v], sums[2 * v]);
      sums[2 * v + 1] = fma(square, square, sums[2 * v + 1]);
    }
  }

  /// A copy of the first item's settings, which the compiler can keep in registers.
  Standardising first_[Variables];
};

}  // namespace tombola::outputs
