// From one case of an enumeration to the next, the leading items of a draw seldom change. This
// gathers what depends on them alone, so that a kernel can hold it until they do.
#pragma once

#include "core/formula/graph.hpp"

namespace tombola {

/// The roots, reading from a `held` node whatever depends on the first `leading` items of `draw`
/// alone, the starts of sums and products over its items included.
std::vector<NodeId> with_leading_terms_held(Graph& graph, const std::vector<NodeId>& roots,
                                            NodeId draw, i64 leading);

}  // namespace tombola
