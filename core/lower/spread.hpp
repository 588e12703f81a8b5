// Means, deviations and their squares along the first axis, whatever the unit and origin of the items.
#pragma once

#include <functional>

#include "core/lower/term.hpp"

namespace tombola {

NodeId mean_along(Graph& graph, const Term& x);
/// x less its mean, which is exactly 0 for equal items.
Term deviations(Graph& graph, const Term& x);
NodeId sum_of_squares(Graph& graph, const Term& x);

/// The power of two to multiply some terms by, so that their `squares` neither overflow nor
/// underflow; nearly always 1. There is none if the type of their `source` rules that out.
std::optional<NodeId> safe_scale(Graph& graph, NodeId source, NodeId squares);
/// Whether a scale is needed.
NodeId is_scaled(Graph& graph, NodeId scale);

/// The square root of `squares` of x, which is a sum of squares, computed from x scaled if need be.
NodeId root_of_squares(Graph& graph, const Term& x,
                       const std::function<NodeId(const Term&)>& squares);

}  // namespace tombola
