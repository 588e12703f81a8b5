// How much a change in each node's rounding could matter to a p-value's statistic.
#pragma once

#include "core/ir/rewrite.hpp"

namespace tombola::passes {

/// The change in a value that all that reads it can tolerate.
enum class Tolerance {
  /// A comparison or the like might turn any change into a jump.
  none,
  /// A change in proportion to the value, which keeps its sign and its zeros.
  relative,
  any,
};

std::map<NodeId, Tolerance> tolerances(const Graph& graph, const Roots& roots);

}  // namespace tombola::passes
