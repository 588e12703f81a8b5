// The last item of a running total or of a recurrence is what its loop ends with, so x[-1] needs
// no array. This also looks through functions of them, as in exp(cumsum(steps))[-1].
#include <algorithm>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

class LastItems {
 public:
  explicit LastItems(Graph& graph) : graph_(&graph) {}

  /// Of a vector; nothing if no loop lies behind it.
  std::optional<NodeId> of(NodeId id) {
    if (const auto found = found_.find(id); found != found_.end()) return found->second;
    return found_[id] = (*graph_)[id].constant() ? std::nullopt : find((*graph_)[id]);
  }

 private:
  std::optional<NodeId> find(Node node) {
    Graph& graph = *graph_;
    if (node.op == Op::scan) return graph.reduce(node.reduction, node.operands[0]);
    if (node.op == Op::path && node.shape.rank == 1) {
      const Loop parts = parts_of(graph[node.operands[0]]);
      const auto state = std::ranges::find(parts.next, parts.yields[node.slot]);
      if (state == parts.next.end()) return std::nullopt;
      const NodeId last =
          graph.final_state(node.operands[0], static_cast<int>(state - parts.next.begin()));
      return node.is_boolean() ? graph.map(Fn::to_boolean, {last}) : last;
    }
    const auto has_loop = [&](NodeId id) { return graph[id].shape == node.shape && of(id); };
    if (node.op != Op::map || std::ranges::none_of(node.operands, has_loop)) return std::nullopt;
    for (NodeId& operand : node.operands) {
      const Shape shape = graph[operand].shape;
      if (shape.rank > 0)
        operand = has_loop(operand) ? *of(operand) : graph.column_of(operand, shape.rows - 1);
    }
    node.shape = {};
    return graph.add(std::move(node));
  }

  Graph* graph_;
  std::map<NodeId, std::optional<NodeId>> found_;
};

}  // namespace

Roots last_items(Graph& graph, const Roots& roots) {
  LastItems last(graph);
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    if (graph[id].op != Op::gather || graph[id].shape.rank != 0) return std::nullopt;
    const NodeId vector = graph[id].operands[0];
    const Node& index = graph[graph[id].operands[1]];
    const bool is_last =
        index.constant() && index.range.low == static_cast<double>(graph[vector].shape.rows - 1);
    return is_last ? last.of(vector) : std::nullopt;
  });
}

}  // namespace tombola::passes
