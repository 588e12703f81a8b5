// What each array operation of the graph means, in plain loops.
#pragma once

#include <span>

#include "core/ir/graph.hpp"

namespace tombola {

/// For every operation but leaves and loops.
Value apply_operation(const Node& node, std::span<const SharedValue> operands);

}  // namespace tombola
