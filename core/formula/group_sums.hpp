// Statistics of data within groups whose labels are shuffled. Sums of the centred data and of their
// squares give every mean and variance in one pass, and the last group comes from the totals.
#pragma once

#include "core/formula/term.hpp"

namespace tombola {

/// How many items the mask selects, if a shuffle keeps that fixed.
std::optional<NodeId> fixed_count(Graph& graph, NodeId mask);

enum class GroupStatistic { sum, mean, squared_deviations };

/// If `x` is a selection of data by shuffled labels, registers a shortcut for `plain`, which is
/// that statistic of it.
void offer_shortcut(Graph& graph, const Term& x, GroupStatistic statistic, NodeId plain);

}  // namespace tombola
