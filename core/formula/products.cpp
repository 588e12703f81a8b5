// Matrix products, in the forms that kernels compute fastest.
#include <cmath>

#include "core/formula/graph.hpp"

namespace tombola {

/// x @ C @ x needs only half the terms, once C's two triangles are added together.
std::optional<NodeId> Graph::quadratic_form(NodeId a, NodeId x) {
  Node inner = nodes_[a];
  if (inner.op != Op::product || inner.constant() || inner.detail != 0 || inner.arguments[1] != x ||
      !nodes_[inner.arguments[0]].constant() || inner.shape.rank != 1 ||
      inner.shape != nodes_[x].shape) {
    return std::nullopt;
  }
  const NodeId matrix = inner.arguments[0];
  const NodeId columns = counting(inner.shape.rows);
  const NodeId diagonal = map("where", {map("==", {column(columns), columns}), matrix, literal(0)});
  inner.arguments[0] = map("where", {map("<", {column(columns), columns}),
                                     map("+", {matrix, transpose(matrix)}), diagonal});
  inner.detail = 1;
  return product(add(std::move(inner)), x);
}

NodeId Graph::product(NodeId a, NodeId b) {
  const Shape left = nodes_[a].shape;
  const Shape right = nodes_[b].shape;
  // A constant factor moves into the data that it is multiplied with, where the host applies it.
  for (const NodeId side : {a, b}) {
    const Node& scaled = nodes_[side];
    if (scaled.constant() || (!scaled.is_map("/") && !scaled.is_map("*"))) continue;
    const Node& factor = nodes_[scaled.arguments[1]];
    if (!factor.constant() || factor.shape.rank != 0 || !std::isnormal(factor.value->items[0]))
      continue;
    const NodeId other = side == a ? b : a;
    if (nodes_[other].constant()) {
      const NodeId moved = map(*scaled.function, {other, scaled.arguments[1]});
      return side == a ? product(scaled.arguments[0], moved) : product(moved, scaled.arguments[0]);
    }
    const Node& inner = nodes_[other];
    if (side == b && inner.op == Op::product && inner.detail == 0 &&
        nodes_[inner.arguments[0]].constant()) {
      const NodeId moved = map(*scaled.function, {inner.arguments[0], scaled.arguments[1]});
      return product(product(moved, inner.arguments[1]), scaled.arguments[0]);
    }
  }
  if (const std::optional<NodeId> form = quadratic_form(a, b)) return *form;
  // Kernels read a row of a constant matrix faster than a column.
  if (left.rank == 1 && right.rank == 2 && nodes_[b].constant()) return product(transpose(b), a);
  Shape shape = left.rank == 2 ? Shape::vector(left.rows) : Shape();
  if (right.rank == 2) {
    shape = left.rank == 2 ? Shape::matrix(left.rows, right.columns) : right.row();
  }
  return add({.op = Op::product,
              .arguments = {a, b},
              .shape = shape,
              .wide = nodes_[a].wide && nodes_[b].wide});
}

}  // namespace tombola
