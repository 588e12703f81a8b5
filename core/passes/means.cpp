// Writes each mean as a sum over a count, and each long variance as two passes.
#include <algorithm>

#include "core/ir/lookups.hpp"
#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

/// A one-pass variance can lose a digit for each tenfold of items, if its first is far from the rest.
constexpr i64 most_in_one_pass = 1 << 16;

/// Three times 0.1, divided by 3, is not 0.1. Groups and resamples of data often have equal items,
/// so their means are held between their extremes, unless the data add up without rounding.
bool needs_clip(const Graph& graph, const Node& mean) {
  const Value* const data = data_behind(graph, mean.operands[0]);
  if (data == nullptr) return mean.mask() && !graph[mean.operands[0]].is_whole();
  const auto is_short = [](double x) {
    return std::fabs(x) < 0x1p24 && 4 * x == std::floor(4 * x);
  };
  return !std::ranges::all_of(data->items, is_short);
}

NodeId quotient(Graph& graph, NodeId x, NodeId count, std::optional<NodeId> mask, bool clip) {
  const NodeId mean = graph.map(Fn::divide, {graph.sum(x, mask), count});
  if (!clip) return mean;
  return graph.map(Fn::clip, {mean, graph.reduce(Reduction::minimum, x, mask),
                              graph.reduce(Reduction::maximum, x, mask)});
}

}  // namespace

Roots means(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    const std::optional<NodeId> mask = node.mask();
    if (node.op == Op::mean)
      return quotient(graph, node.operands[0], node.operands[1], mask, needs_clip(graph, node));
    if (!node.is(Reduction::squared_deviations)) return std::nullopt;
    const NodeId x = node.operands[0];
    if (graph[x].shape.rows <= most_in_one_pass) return std::nullopt;
    const NodeId count = mask ? selected_count(graph, *mask)
                              : graph.literal(static_cast<double>(graph[x].shape.rows));
    const NodeId deviations = graph.map(Fn::subtract, {x, quotient(graph, x, count, mask, true)});
    return graph.sum(graph.map(Fn::multiply, {deviations, deviations}), mask);
  });
}

}  // namespace tombola::passes
