#include "core/estimate/polynomial.hpp"

#include <algorithm>

namespace tombola {

Polynomial Polynomial::variable(int k) {
  Polynomial p;
  p.terms[{k}] = 1;
  return p;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms) a.terms[monomial] += coefficient;
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [first, x] : a.terms) {
    for (const auto& [second, y] : b.terms) {
      Polynomial::Monomial both;
      std::ranges::merge(first, second, std::back_inserter(both));
      product.terms[both] += x * y;
    }
  }
  return product;
}

}  // namespace tombola
