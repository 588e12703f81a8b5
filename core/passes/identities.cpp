// Removes operations that cannot change their operand: a choice that is the same for every sample, a
// truth value compared with 1, 1*x + 0, a `min` or a `max` that the ranges settle, and conversions
// of a normal draw that undo each other.
#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

std::optional<NodeId> unchanged_operand(const Graph& graph, const Node& node) {
  if (node.is(Fn::where)) {
    const SharedValue& condition = graph[node.operands[0]].value;
    if (!condition || condition->items.size() > 1 || std::isnan(condition->items[0])) return {};
    return node.operands[condition->items[0] != 0 ? 1 : 2];
  }
  const auto is = [&](int k, double x) {
    const Node& operand = graph[node.operands[k]];
    return operand.literal && operand.value->items == std::vector{x};
  };
  if (node.is(Fn::equal) && graph[node.operands[0]].is_boolean() && is(1, 1))
    return node.operands[0];
  if (node.is(Fn::multiply_add) && is(1, 1) && is(2, 0)) return node.operands[0];
  if (node.is(Fn::narrow) && graph[node.operands[0]].is(Fn::to_number))
    return graph[node.operands[0]].operands[0];
  if (!node.is(Fn::minimum) && !node.is(Fn::maximum)) return {};
  const Range& own = graph[node.operands[0]].range;
  const Node& bound = graph[node.operands[1]];
  const bool is_within =
      node.is(Fn::minimum) ? own.high <= bound.range.low : own.low >= bound.range.high;
  return is_within && bound.literal && !bound.range.may_be_nan ? std::optional(node.operands[0])
                                                               : std::nullopt;
}

}  // namespace

Roots identities(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    if (node.is(Fn::norminv) && graph[node.operands[0]].is(Fn::normcdf)) {
      const NodeId z = graph[node.operands[0]].operands[0];
      if (graph[z].op == Op::arrangement && graph.arrangement_of(z).gives_normals)
        return graph.map(Fn::to_number, {z});
    }
    const std::optional<NodeId> x = unchanged_operand(graph, node);
    const bool fits = x && graph[*x].shape == node.shape &&
                      graph[*x].is_boolean() == node.is_boolean() &&
                      (graph[*x].element == Element::f32) == (node.element == Element::f32);
    return fits ? x : std::nullopt;
  });
}

}  // namespace tombola::passes
