// The two ways to make new IR from old. Nodes never change, so the old IR stays valid.
#pragma once

#include <functional>
#include <map>

#include "core/ir/graph.hpp"

namespace tombola {

using Roots = std::vector<NodeId>;

/// Given a node that is not constant, and the same node with its operands already rewritten,
/// returns one with the same values, or nothing to leave it as it is.
using Rule = std::function<std::optional<NodeId>(NodeId original, NodeId id)>;

/// Applies the rule to every node behind the roots, operands first. What was known of a node's type
/// stays known of its replacement.
Roots rewrite(Graph& graph, const Roots& roots, const Rule& rule);

/// The same, with the replacements listed by the original nodes.
Roots replace(Graph& graph, const Roots& roots, const std::map<NodeId, NodeId>& replacements);

/// The roots with some nodes replaced by others of the same shape, whose values may differ.
Roots substitute(Graph& graph, const Roots& roots, std::map<NodeId, NodeId> replacements);
NodeId substitute(Graph& graph, NodeId root, std::map<NodeId, NodeId> replacements);

}  // namespace tombola
