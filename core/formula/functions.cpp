#include "core/formula/functions.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "core/kernel/normal.hpp"

namespace tombola {
namespace {

using X = const double*;
using enum Function::Trait;

/// `result`, unless one of the first `count` arguments is NaN.
double unless_nan(X x, int count, double result) {
  return std::any_of(x, x + count, [](double v) { return std::isnan(v); }) ? NAN : result;
}
double truth(X x, int count, bool holds) { return unless_nan(x, count, holds ? 1 : 0); }

double host_modulo(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

double host_floor_divide(double a, double b) {
  const double quotient = std::floor(a / b);
  if (!std::isfinite(quotient) || std::isinf(b)) return quotient;
  const double rest = std::fma(-quotient, b, a);
  return rest != 0 && (rest < 0) != (b < 0) ? quotient - 1 : quotient;
}

double host_single_below(double x) {
  const auto nearest = static_cast<float>(x);
  return nearest < x ? nearest : std::nextafter(nearest, -INFINITY);
}

bool names_item(X x) { return x[0] >= 0 && x[0] < x[1] && std::floor(x[0]) == x[0]; }

Function from_library(const std::string& name, double (*f)(double), int cost, const char* summary,
                      unsigned traits = none) {
  return {name,   "x", name + "({0})", [f](X x) { return f(x[0]); }, cost, callable | traits,
          summary};
}

std::vector<Function> operators() {
  return {
      {"+", "a, b", "{0} + {1}", [](X x) { return x[0] + x[1]; }, 1, keeps_whole},
      {"-", "a, b", "{0} - {1}", [](X x) { return x[0] - x[1]; }, 1, keeps_whole},
      {"*", "a, b", "{0} * {1}", [](X x) { return x[0] * x[1]; }, 1, keeps_whole},
      {"/", "a, b", "{0} / {1}", [](X x) { return x[0] / x[1]; }, 8},
      {"negative", "x", "-{0}", [](X x) { return -x[0]; }, 1, keeps_whole},
      {"//", "a, b", "floor_divide({0}, {1})", [](X x) { return host_floor_divide(x[0], x[1]); },
       14, keeps_whole | discrete},
      {"%", "a, b", "modulo({0}, {1})", [](X x) { return host_modulo(x[0], x[1]); }, 16,
       keeps_whole | jumps},
      {"^", "a, b", "power({0}, {1})", [](X x) { return unless_nan(x, 2, std::pow(x[0], x[1])); },
       120, keeps_whole},
      {"<", "a, b", "less({0}, {1})", [](X x) { return truth(x, 2, x[0] < x[1]); }, 1, gives_truth},
      {"<=", "a, b", "at_most({0}, {1})", [](X x) { return truth(x, 2, x[0] <= x[1]); }, 1,
       gives_truth},
      {"==", "a, b", "equal({0}, {1})", [](X x) { return truth(x, 2, x[0] == x[1]); }, 1,
       gives_truth},
      {"not", "x", "negation({0})", [](X x) { return truth(x, 1, x[0] == 0); }, 1,
       gives_truth | takes_truths},
      {"and", "a, b", "both({0}, {1})", [](X x) { return truth(x, 2, x[0] != 0 && x[1] != 0); }, 1,
       gives_truth | takes_truths},
      {"or", "a, b", "either({0}, {1})", [](X x) { return truth(x, 2, x[0] != 0 || x[1] != 0); }, 1,
       gives_truth | takes_truths},
  };
}

/// What the compiler builds other things from.
std::vector<Function> helpers() {
  return {
      {"where", "c, a, b", "where({0}, {1}, {2})",
       [](X x) { return unless_nan(x, 1, x[0] != 0 ? x[1] : x[2]); }, 1, keeps_whole},
      {"minimum", "a, b", "minimum({0}, {1})",
       [](X x) { return unless_nan(x, 2, std::min(x[0], x[1])); }, 2, keeps_whole},
      {"maximum", "a, b", "maximum({0}, {1})",
       [](X x) { return unless_nan(x, 2, std::max(x[0], x[1])); }, 2, keeps_whole},
      {"multiply_add", "a, b, c", "fma({0}, {1}, {2})",
       [](X x) { return std::fma(x[0], x[1], x[2]); }, 1, keeps_whole},
      {"truth", "x", "{0}", [](X x) { return truth(x, 1, x[0] != 0); }, 1,
       gives_truth | takes_truths},
      {"number", "x", "{0}", [](X x) { return x[0]; }, 1, keeps_whole},
      {"narrow", "x", "{0}", [](X x) { return x[0]; }, 0},
      {"is_index", "x, n", "is_index({0}, {1})", [](X x) { return names_item(x) ? 1.0 : 0.0; }, 4,
       gives_truth},
      {"is_nan", "x", "known(is_nan({0}))", [](X x) { return std::isnan(x[0]) ? 1.0 : 0.0; }, 1,
       gives_truth},
      {"safe_index", "x, n", "safe_index({0}, {1})", [](X x) { return names_item(x) ? x[0] : 0; },
       4, keeps_whole | discrete},
      {"double_below", "x", "double_below({0})",
       [](X x) { return std::nextafter(x[0], -HUGE_VAL); }, 4, always_wide},
      {"single_below", "x", "single_below({0})", [](X x) { return host_single_below(x[0]); }, 8,
       always_wide},
  };
}

std::vector<Function> callable_functions() {
  constexpr unsigned rounds = callable | keeps_whole | discrete;
  return {
      {"abs", "x", "fabs({0})", [](X x) { return std::fabs(x[0]); }, 1, callable | keeps_whole,
       "The absolute value."},
      {"sign", "x", "sign({0})",
       [](X x) { return unless_nan(x, 1, x[0] == 0 ? 0 : std::copysign(1.0, x[0])); }, 4, rounds,
       "-1, 0 or 1."},
      {"floor", "x", "floor({0})", [](X x) { return std::floor(x[0]); }, 1, rounds, "Rounds down."},
      {"ceil", "x", "ceil({0})", [](X x) { return std::ceil(x[0]); }, 1, rounds, "Rounds up."},
      {"round", "x", "rint({0})", [](X x) { return std::rint(x[0]); }, 1, rounds,
       "The nearest whole number; halves go to the even one."},
      from_library("sqrt", std::sqrt, 12, "The square root."),
      from_library("exp", std::exp, 22, "e to the power x."),
      from_library("expm1", std::expm1, 60, "exp(x) - 1, accurate for small x."),
      from_library("log", std::log, 28, "The natural logarithm."),
      from_library("log1p", std::log1p, 60, "log(1 + x), accurate for small x.", ends_at_one),
      from_library("log2", std::log2, 60, "The logarithm to base 2."),
      from_library("log10", std::log10, 60, "The logarithm to base 10."),
      from_library("sin", std::sin, 60, "The sine of x radians."),
      from_library("cos", std::cos, 60, "The cosine of x radians."),
      from_library("tan", std::tan, 80, "The tangent of x radians."),
      from_library("asin", std::asin, 80, "The inverse sine, in radians.", ends_at_one),
      from_library("acos", std::acos, 80, "The inverse cosine, in radians.", ends_at_one),
      from_library("atan", std::atan, 80, "The inverse tangent, in radians."),
      from_library("sinh", std::sinh, 150, "The hyperbolic sine."),
      from_library("cosh", std::cosh, 150, "The hyperbolic cosine."),
      from_library("tanh", std::tanh, 100, "The hyperbolic tangent."),
      from_library("erf", std::erf, 120, "The error function."),
      from_library("erfc", std::erfc, 150, "1 - erf(x), accurate for large x."),
      from_library("lgamma", std::lgamma, 300, "The logarithm of the gamma function's size."),
      from_library("normcdf", normcdf<double>, 150, "The standard normal distribution function."),
      from_library("norminv", norminv<double>, 45, "The inverse of normcdf.", ends_at_one),
      {"atan2", "y, x", "atan2({0}, {1})", [](X x) { return std::atan2(x[0], x[1]); }, 100,
       callable, "The angle of the point (x, y), in radians."},
      {"hypot", "x, y", "hypotenuse({0}, {1})",
       [](X x) { return unless_nan(x, 2, std::hypot(x[0], x[1])); }, 60, callable,
       "sqrt(x^2 + y^2), without overflow."},
      {"xlogy", "x, y", "xlogy({0}, {1})",
       [](X x) { return unless_nan(x, 2, x[0] == 0 ? 0 : x[0] * std::log(x[1])); }, 32, callable,
       "x*log(y), and 0 where x is 0."},
      {"clip", "x, low, high", "minimum(maximum({0}, {1}), {2})",
       [](X x) { return unless_nan(x, 3, std::min(std::max(x[0], x[1]), x[2])); }, 4,
       callable | keeps_whole, "x, held between low and high."},
  };
}

}  // namespace

std::span<const Function> item_functions() {
  static const std::vector<Function> functions = [] {
    std::vector<Function> all = operators();
    std::ranges::move(helpers(), std::back_inserter(all));
    std::ranges::move(callable_functions(), std::back_inserter(all));
    return all;
  }();
  return functions;
}

const Function* find_item_function(std::string_view name) {
  const std::span<const Function> functions = item_functions();
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

const Function& item_function(std::string_view name) {
  const Function* const function = find_item_function(name);
  if (function == nullptr) throw std::logic_error("no function " + std::string(name));
  return *function;
}

}  // namespace tombola
