// Chooses how to find an item of sorted order, such as a median. A long vector is searched as it
// is, a short one is sorted, and selected data are counted off in an order that the host found.
#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

constexpr i64 most_sorted = 1024;

/// Item k of the selected data is the least one up to which more than k are selected.
NodeId counted_off(Graph& graph, NodeId data, NodeId mask, NodeId k) {
  const NodeId so_far = graph.scan(Reduction::sum, graph.gather(mask, graph.order(data)));
  const NodeId item =
      graph.reduce(Reduction::minimum, graph.sort(data), graph.map(Fn::less, {k, so_far}));
  return graph.map(Fn::where,
                   {graph.map(Fn::at_most, {graph.literal(0), k}), item, graph.literal(NAN)});
}

}  // namespace

Roots selection(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    if (graph[id].op != Op::kth) return std::nullopt;
    const NodeId x = graph[id].operands[0];
    const NodeId k = graph[id].operands[1];
    const Node& items = graph[x];
    if (items.is(Fn::where) && items.shape.rank == 1) {
      const auto is_vector = [&](int operand) {
        return graph[items.operands[operand]].shape == items.shape;
      };
      const Node& data = graph[items.operands[1]];
      const Node& filler = graph[items.operands[2]];
      if (is_vector(0) && is_vector(1) && data.constant() && !data.range.may_be_nan &&
          filler.constant() && filler.range.low == HUGE_VAL && !filler.range.may_be_nan) {
        return counted_off(graph, items.operands[1], items.operands[0], k);
      }
    }
    if (items.shape.rows > most_sorted) return std::nullopt;
    return graph.checked_gather(graph.sort(x), k);
  });
}

}  // namespace tombola::passes
