// root, integral and differential equations. Each method is written once, as a function in tombola's
// own language, so it runs on the host and in kernels as any loop does.
#pragma once

#include "core/lower/lowering.hpp"

namespace tombola {

Term lower_root(Lowering& lowering, const Formula& call);
Term lower_integral(Lowering& lowering, const Formula& call);
Term lower_equation(Lowering& lowering, const Entry& entry);

/// One use of a method.
class Solver {
 public:
  /// The method is a YAML mapping of one function, which calls the user's formulas as `f`.
  static Entry parse(std::string_view name, std::string_view yaml);

  Solver(Lowering& lowering, Position position)
      : lowering_(&lowering),
        position_(std::move(position)),
        users_scope_(lowering.scope),
        in_double_(lowering.graph()) {}

  /// Makes something in the user's scope, with some more names.
  Term as_user(const Bindings& names, const std::function<Term()>& make) const;
  /// The user's `formula`, as a function of the name that the first argument of `call` gives.
  std::function<Term(const std::vector<Term>&)> bound_formula(const Formula& call) const;
  /// Runs the method. Its parts other than `value` are the ways in which it fails, in the order of
  /// `causes`; where one holds, the value is NaN.
  NodeId solve(const Entry& method, Bindings arguments,
               const std::function<Term(const std::vector<Term>&)>& f,
               const std::vector<std::string>& causes) const;

 private:
  Lowering* lowering_;
  Position position_;
  Scope users_scope_;
  Graph::DoublePrecision in_double_;
};

}  // namespace tombola
