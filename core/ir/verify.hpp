// What it means for the IR to be well formed. It is checked after every pass.
#pragma once

#include "core/ir/graph.hpp"

namespace tombola {

/// Throws std::logic_error, naming the node and the rule, unless all behind the roots is well formed.
void verify(const Graph& graph, const std::vector<NodeId>& roots);

}  // namespace tombola
