// Totals by group, written as v @ (column(g) == (0..k)) or as the sum of that matrix, become one
// addition for each item in place of one for each item and group.
#include <algorithm>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

/// If the node is column(g) == (a..b), and every g is within that range: the column of each g.
std::optional<NodeId> one_hot_columns(Graph& graph, const Node& node) {
  if (!node.is(Fn::equal) || node.shape.rank != 2) return std::nullopt;
  const bool labels_first = graph[node.operands[0]].constant();
  const Node& labels = graph[node.operands[labels_first ? 0 : 1]];
  const Node& column = graph[node.operands[labels_first ? 1 : 0]];
  if (!labels.constant() || labels.shape != node.shape.row() || !labels.is_whole() ||
      column.shape != Shape::matrix(node.shape.rows, 1) || column.op != Op::reshape) {
    return std::nullopt;
  }
  const auto breaks_run = [](double a, double b) { return b != a + 1; };
  if (std::ranges::adjacent_find(labels.value->items, breaks_run) != labels.value->items.end())
    return std::nullopt;
  NodeId place = graph.flatten(column.operands[0]);
  if (labels.range.low != 0)
    place = graph.map(Fn::subtract, {place, graph.literal(labels.range.low)});
  return graph[place].indexes(node.shape.columns) ? std::optional(place) : std::nullopt;
}

}  // namespace

Roots scatter(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    const bool counts = node.is(Reduction::sum) && !node.mask();
    // In the product, an infinite value would make every other group's total NaN.
    const bool totals = node.op == Op::product && graph[node.operands[0]].shape.rank == 1 &&
                        graph[node.operands[0]].range.is_finite();
    const std::optional<NodeId> columns =
        counts || totals ? one_hot_columns(graph, graph[node.operands.back()]) : std::nullopt;
    if (!columns) return std::nullopt;
    return graph.scatter_add(counts ? graph.literal(1) : node.operands[0], *columns,
                             node.shape.rows);
  });
}

}  // namespace tombola::passes
