// Polynomials in a few variables.
#pragma once

#include <map>
#include <vector>

namespace tombola {

class Polynomial {
 public:
  /// The variables multiplied together, in ascending order.
  using Monomial = std::vector<int>;

  // NOLINTNEXTLINE(google-explicit-constructor): numbers mix with polynomials in formulas.
  Polynomial(long double constant = 0) : terms{{{}, constant}} {}
  static Polynomial variable(int k);

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }

  std::map<Monomial, long double> terms;
};

}  // namespace tombola
