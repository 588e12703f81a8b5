// Quantile functions that take iteration, as tables that all lanes can read at once.
#pragma once

#include <functional>

#include "core/formula/graph.hpp"

namespace tombola {

/// A distribution with single numbers of data for arguments: its function `name`, item by item.
using ExactFunction = std::function<NodeId(const std::string& name, NodeId x)>;

/// The quantile at `u`, or with `upper` at 1 - u. It is exact wherever the table falls short.
NodeId smooth_quantile(Graph& graph, const ExactFunction& exact, NodeId u, bool upper);
/// The quantile of a distribution over whole numbers.
NodeId stepped_quantile(Graph& graph, const ExactFunction& exact, NodeId u);

}  // namespace tombola
