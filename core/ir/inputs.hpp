// The plugins that a program's random values come from, ready to be called by a kernel.
#pragma once

#include "core/ir/node.hpp"
#include "core/kernel/setup.hpp"

namespace tombola {

/// A sampler or an arrangement, with what its C++ functions are to be given.
struct Prepared {
  std::string header;
  /// The namespace that holds its State, and the namespace or type that holds its functions.
  std::string scope;
  std::string implementation;
  /// With the state that `prepare` made, if it has one.
  Setup setup;
  /// Without a state: constants, as a function's `takes` describes them.
  std::vector<NodeId> arguments;
  std::string takes;
};

/// An input that is drawn or enumerated as a whole, such as a shuffle.
struct Arrangement : Prepared {
  NodeId node = -1;
  u32 stream = 0;
  bool has_next = false;
  /// Whether its items are standard normal draws in single precision. In a loop, it may be one number.
  bool gives_normals = false;
  /// For a shuffle of a few labels: the labels in ascending order, as a constant.
  std::optional<NodeId> sorted_labels;
};

}  // namespace tombola
