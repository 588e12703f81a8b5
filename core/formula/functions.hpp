// The functions that work item by item: what the host computes, and what a kernel calls.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/formula/call_shape.hpp"
#include "core/formula/value.hpp"

namespace tombola {

struct Function {
  enum Trait : unsigned {
    none = 0,
    /// Users may call it by name.
    callable = 1,
    /// Whole numbers give whole numbers, so these stay in double precision.
    keeps_whole = 2,
    /// Its result jumps, and is not subject to rounding.
    discrete = 4,
    gives_truth = 8 | discrete | keeps_whole,
    takes_truths = 16,
    /// Computed in double precision whatever its arguments are.
    always_wide = 32,
    /// Scalar C++, which a CPU calls for one lane at a time.
    by_lane = 64,
    /// Its result jumps, though it is subject to rounding.
    jumps = 128,
    /// Its domain ends at 1 or -1, so rounding can take an argument outside it.
    ends_at_one = 256,
  };

  std::string name;
  /// As in the manual; also gives the number of arguments.
  std::string parameters;
  /// C++ with {0}, {1}... for the arguments.
  std::string code;
  std::function<double(const double*)> host;
  /// Roughly, in additions.
  int cost = 1;
  unsigned traits = none;
  std::string summary;
  /// For a plugin's function: where it is defined.
  std::string header;
  /// If it takes arrays, has several results or draws random numbers, `code` is its name alone.
  /// `host_call` gives the results one after another.
  CallShape shape;
  std::function<std::vector<double>(std::span<const SharedValue>)> host_call;

  bool has(unsigned trait) const { return (traits & trait) == trait; }
};

std::span<const Function> item_functions();
/// Null if there is none. An operator's name is its symbol.
const Function* find_item_function(std::string_view name);
const Function& item_function(std::string_view name);

}  // namespace tombola
