// A power with a small whole exponent that is written in the model becomes multiplications, and
// x^0.5 becomes a square root.
#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

NodeId whole_power(Graph& graph, NodeId x, int n) {
  if (n == 1) return graph[x].is_boolean() ? graph.map(Fn::to_number, {x}) : x;
  const NodeId half = whole_power(graph, x, n / 2);
  const NodeId square = graph.map(Fn::multiply, {half, half});
  return n % 2 == 0 ? square : graph.map(Fn::multiply, {square, x});
}

}  // namespace

Roots powers(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    if (!graph[id].is(Fn::power)) return std::nullopt;
    const NodeId base = graph[id].operands[0];
    const Node& exponent = graph[graph[id].operands[1]];
    if (!exponent.literal || exponent.shape.rank != 0) return std::nullopt;
    const double n = exponent.value->items[0];
    if (n == 0.5) return graph.map(Fn::sqrt, {base});
    if (n != std::floor(n) || n == 0 || std::fabs(n) > 16) return std::nullopt;
    const NodeId product = whole_power(graph, base, static_cast<int>(std::fabs(n)));
    return n > 0 ? product : graph.map(Fn::divide, {graph.literal(1), product});
  });
}

}  // namespace tombola::passes
