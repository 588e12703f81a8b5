// The host evaluator. It computes `data`, observed statistics and their rounding error, and is
// the oracle that kernels are tested against.
#pragma once

#include <map>

#include "core/formula/graph.hpp"

namespace tombola {

/// Values for coordinates and draws.
using Given = std::map<NodeId, SharedValue>;

/// A node, not yet in the graph, whose arguments are.
SharedValue evaluate(const Graph& graph, const Node& node);
SharedValue evaluate(const Graph& graph, NodeId id, const Given& given);

/// Which items are the same in every sample by construction: they stay numbers when all that is
/// random is NaN.
std::vector<bool> constant_items(const Graph& graph, NodeId id);

}  // namespace tombola
