// Means, deviations and their squares along the first axis, whatever the unit and origin of the items.
#pragma once

#include <functional>

#include "core/formula/term.hpp"

namespace tombola {

/// The mean of x; for equal items of data or of a selection, exactly their value.
NodeId mean_along(Graph& graph, const Term& x);
/// x less its mean, which is exactly 0 for equal items.
Term deviations(Graph& graph, const Term& x);
NodeId sum_of_squares(Graph& graph, const Term& x);

/// Where the `squares` of some terms made from `source` have overflowed or underflowed. There is
/// no such condition if the source is data that are known to be of a safe size.
std::optional<NodeId> squares_out_of_range(Graph& graph, NodeId source, NodeId squares);
/// The size of x's largest item. Dividing by it is safe, and makes squares safe.
NodeId largest_size(Graph& graph, const Term& x);
/// `root` of the `squares` of x, which is made from `source`, computed from x scaled if need be.
/// `root` must scale as a square root does.
NodeId root_of_squares(Graph& graph, NodeId source, const Term& x, NodeId squares,
                       const std::function<NodeId(NodeId)>& root);

}  // namespace tombola
