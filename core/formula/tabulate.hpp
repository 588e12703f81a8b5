// Costly terms in one small whole number, such as the logarithm of a count, become look-ups.
#pragma once

#include "core/formula/graph.hpp"

namespace tombola {

/// Nodes with the same values as `roots`.
std::vector<NodeId> tabulated(Graph& graph, const std::vector<NodeId>& roots);

}  // namespace tombola
