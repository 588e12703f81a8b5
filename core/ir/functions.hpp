// The functions that work item by item. One table gives each its meaning, cost and spelling.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/ir/call_shape.hpp"
#include "core/support/value.hpp"

namespace tombola {

/// The functions that the compiler refers to. The others are reached by their names alone.
enum class Fn {
  other,
  // Operators.
  add,
  subtract,
  multiply,
  divide,
  negative,
  floor_divide,
  modulo,
  power,
  less,
  at_most,
  equal,
  logical_not,
  logical_and,
  logical_or,
  // What the compiler builds other things from.
  where,
  minimum,
  maximum,
  multiply_add,
  to_boolean,
  to_number,
  narrow,
  is_index,
  is_nan,
  holds,
  safe_index,
  double_below,
  single_below,
  // For derivatives. The first three have the value of their first operand.
  /// (x): x, which counts as constant.
  frozen,
  /// (x, like): x, whose derivative is that of `like`.
  moves_as,
  /// (x, residual): x, which moves so as to keep the residual 0. The residual reads this frozen x.
  solves,
  /// (x): 0, except in the differentiated copy of a loop, where it is the derivative of x. With it
  /// an adaptive method can control the error of its derivative too.
  slope,
  /// (t, x): their product, which is 0 where t is 0 even if x is infinite or NaN.
  scaled,
  // Functions that users call too.
  abs,
  floor,
  sqrt,
  exp,
  log,
  normcdf,
  norminv,
  clip,
};

struct Function;

/// Marks a function as a distribution's inverse CDF, which a pass may read from a table. Its first
/// operand is a probability, and the others are the distribution's arguments.
struct Draw {
  /// Whether the probability is that of the upper tail.
  bool upper = false;
  bool discrete = false;
  /// The distribution's exact functions. Either of the last two may be null.
  const Function* quantile = nullptr;
  const Function* upper_quantile = nullptr;
  const Function* cdf = nullptr;
  /// What the marked function is called in C++.
  std::string symbol;
};

struct Function {
  enum Trait : unsigned {
    none = 0,
    /// Users may call it by name.
    callable = 1,
    /// Whole numbers give whole numbers, so these stay in double precision.
    keeps_whole = 2,
    /// Its result is a whole number, which does not round.
    discrete = 4,
    gives_boolean = 8 | discrete | keeps_whole,
    takes_booleans = 16,
    /// It is computed in double precision whatever its operands are.
    always_double = 32,
    /// It is scalar C++, which a CPU calls for one lane at a time.
    by_lane = 64,
    /// Its result jumps, although it also rounds.
    jumps = 128,
    /// Its domain ends at 1 or -1, so rounding can take an operand outside it.
    ends_at_one = 256,
    /// It only rises or only falls with each operand, so its extremes are at their extremes.
    monotone = 512,
    /// Its relative error stays small however near 0 its result is.
    never_cancels = 1024,
    /// Its result may be near 0 with an error that is not, as a difference is.
    may_cancel = 2048,
    /// It is the same as `monotone`, for the first operand alone.
    monotone_in_first = 4096,
    /// It is its first operand, with a note on how to differentiate that.
    annotates = 8192 | always_double,
  };

  Fn id = Fn::other;
  /// An operator's name is its symbol.
  std::string name;
  /// As in the manual.
  std::string parameters;
  /// For the C++ printer, with {0}, {1}... for the operands.
  std::string spelling;
  std::function<double(const double*)> evaluate;
  /// Roughly, in additions.
  int cost = 1;
  unsigned traits = none;
  std::string summary;

  // For a plugin's function.
  std::string header;
  /// Set if a table is worth making for it.
  std::optional<Draw> draw;
  /// For a function that a pass has made: a table, which `spelling` has after the operands.
  SharedValue table;
  /// If it takes arrays, has several results or draws random numbers, `spelling` is its name alone,
  /// and `evaluate_call` gives the results one after another.
  CallShape shape;
  std::function<std::vector<double>(std::span<const SharedValue>)> evaluate_call;

  /// For a result of an outside model: the model's number in the plan, and the result's first
  /// column. No kernel computes it; the host puts its values in the table of `given` nodes.
  int outside_model = -1;
  i64 outside_column = 0;

  bool has(unsigned trait) const { return (traits & trait) == trait; }
};

std::span<const Function> item_functions();
const Function& item_function(Fn id);
/// Null if there is none.
const Function* find_item_function(std::string_view name);

}  // namespace tombola
