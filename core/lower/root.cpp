// root(x, formula, low, high), by Chandrupatla's method (1997). It keeps a change of sign between a
// and b, and interpolates where the last three points show that to be safe. Otherwise it bisects.
#include "core/lower/solvers.hpp"
#include "core/syntax/arguments.hpp"

namespace tombola {
namespace {

constexpr std::string_view root_method = R"yaml(
root(low, high, f_low):
  f_high: f(high)
  brackets: holds(sign(f_low)*sign(f_high) <= 0 and abs(high - low) < inf)
  search:
    start:
      a: low
      b: high
      fa: f_low
      fb: f_high
      share: where(brackets, 0.5, 0)
      best: where(f_low == 0, low, high)
      residual: where(brackets, 0, 0)
      open: holds(brackets and f_low != 0 and f_high != 0)
    steps: 3000
    while: any(flatten(open))
    repeat:
      x: a + share*(b - a)
      fx: f(x)
      same: holds(sign(fx) == sign(fa))
      c: where(same, a, b)
      fc: where(same, fa, fb)
      b: where(same, b, a)
      fb: where(same, fb, fa)
      a: x
      fa: fx
      best: where(open, where(abs(fa) < abs(fb), a, b), best)
      residual: where(open, min(abs(fa), abs(fb)), residual)
      least: (2.5e-13*abs(best) + 1e-300)/abs(b - a)
      open: holds(open and least < 0.5 and fx != 0)
      xi: (a - b)/(c - b)
      phi: (fa - fb)/(fc - fb)
      guess: fa/(fb - fa)*(fc/(fb - fc)) + (c - a)/(b - a)*(fa/(fc - fa))*(fb/(fc - fb))
      safe: holds(phi^2 < xi and (1 - phi)^2 < 1 - xi and abs(guess) < inf)
      share: where(open, clip(where(safe, guess, 0.5), least, 1 - least), 0)
  return:
    value: search.best
    same_sign: not brackets and not (is_nan(f_low) or is_nan(f_high)) or holds(abs(high - low) == inf)
    undefined: (is_nan(search.best) or is_nan(f_low) or is_nan(f_high)) and not is_nan(low + high)
    pole: search.open or holds(search.residual > max(abs(f_low), abs(f_high)))
)yaml";

}  // namespace

Term lower_root(Lowering& lowering, const Formula& call) {
  static const Entry method = Solver::parse("root", root_method);
  Graph& graph = lowering.graph();
  const Arguments arguments(call, "x, formula, low, high");
  const auto bound = [&](const std::string& name) {
    lowering.numbers(arguments[name]);
    return lowering.whole_array(arguments[name], "a bound");
  };
  const Term low = bound("low");
  const Term high = bound("high");
  Term result;
  {
    const Solver solver(lowering, call.position);
    const auto f = solver.bound_formula(call);
    // There is a root for each item of the bounds and the formula together.
    result = lowering.apply(item_function(Fn::clip), {f({low}), low, high}, call.position);
    const auto spread = [&](const Term& x) {
      return Term{graph.broadcast(graph.map(Fn::to_number, {x.node}), lowering.shape(result))};
    };
    const auto f_of_items = [&](const std::vector<Term>& x) { return spread(f(x)); };
    result.node = solver.solve(
        method,
        {{"low", spread(low)}, {"high", spread(high)}, {"f_low", f_of_items({spread(low)})}},
        f_of_items,
        {"root needs finite bounds at which its formula has opposite signs",
         "the formula of root was NaN between its bounds",
         "the formula of root changes sign without passing through 0"});
  }
  return result.with(graph.narrow(result.node));
}

}  // namespace tombola
