// Faster forms of a statistic, for outputs that allow for rounding.
#pragma once

#include "core/formula/graph.hpp"

namespace tombola {

/// `root` with the graph's shortcuts taken, and with divisions by data as multiplications, wherever
/// nothing between there and the root could make a jump out of the change in rounding.
NodeId with_shortcuts(Graph& graph, NodeId root);

}  // namespace tombola
