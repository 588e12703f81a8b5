// Puts matrix products in the forms that kernels compute fastest.
#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

NodeId fast_product(Graph& graph, NodeId a, NodeId b);

/// A constant factor moves into the data that it is multiplied with, where the host applies it.
std::optional<NodeId> with_factor_moved(Graph& graph, NodeId a, NodeId b) {
  for (const NodeId side : {a, b}) {
    const Node& scaled = graph[side];
    if (scaled.constant() || (!scaled.is(Fn::divide) && !scaled.is(Fn::multiply))) continue;
    const NodeId factor = scaled.operands[1];
    if (!graph[factor].constant() || graph[factor].shape.rank != 0 ||
        !std::isnormal(graph[factor].value->items[0]))
      continue;
    const NodeId other = side == a ? b : a;
    if (graph[other].constant()) {
      const NodeId moved = graph.map(*scaled.function, {other, factor});
      return side == a ? fast_product(graph, scaled.operands[0], moved)
                       : fast_product(graph, moved, scaled.operands[0]);
    }
    const Node& inner = graph[other];
    if (side == b && inner.op == Op::product && graph[inner.operands[0]].constant()) {
      const NodeId moved = graph.map(*scaled.function, {inner.operands[0], factor});
      return fast_product(graph, fast_product(graph, moved, inner.operands[1]), scaled.operands[0]);
    }
  }
  return std::nullopt;
}

/// (C @ x) @ x needs only half the terms, once C's two triangles are added together.
std::optional<NodeId> quadratic_form(Graph& graph, NodeId a, NodeId x) {
  const Node& inner = graph[a];
  if (inner.op != Op::product || inner.constant() || inner.operands[1] != x ||
      !graph[inner.operands[0]].constant() || inner.shape.rank != 1 ||
      inner.shape != graph[x].shape) {
    return std::nullopt;
  }
  const NodeId matrix = inner.operands[0];
  const NodeId columns = graph.counting(inner.shape.rows);
  const NodeId rows = graph.column(columns);
  const NodeId diagonal =
      graph.map(Fn::where, {graph.map(Fn::equal, {rows, columns}), matrix, graph.literal(0)});
  const NodeId triangle =
      graph.map(Fn::where, {graph.map(Fn::less, {rows, columns}),
                            graph.map(Fn::add, {matrix, graph.transpose(matrix)}), diagonal});
  return graph.product(graph.operation(Op::triangular_product, {triangle, x}, inner.shape), x);
}

NodeId fast_product(Graph& graph, NodeId a, NodeId b) {
  if (const std::optional<NodeId> moved = with_factor_moved(graph, a, b)) return *moved;
  if (const std::optional<NodeId> form = quadratic_form(graph, a, b)) return *form;
  // Kernels read a row of a constant matrix faster than a column.
  if (graph[a].shape.rank == 1 && graph[b].shape.rank == 2 && graph[b].constant())
    return fast_product(graph, graph.transpose(b), a);
  return graph.product(a, b);
}

}  // namespace

Roots products(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    if (graph[id].op != Op::product) return std::nullopt;
    return fast_product(graph, graph[id].operands[0], graph[id].operands[1]);
  });
}

}  // namespace tombola::passes
