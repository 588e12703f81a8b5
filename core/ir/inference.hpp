// The type of each operation's result, from those of its operands.
#pragma once

#include "core/ir/graph.hpp"

namespace tombola {

/// Sets the node's element and range, and clears `single` unless it has single-precision arithmetic.
/// Leaves and `assume` keep the types that they were given.
void infer_type(const Graph& graph, Node& node);

}  // namespace tombola
