#include "core/formula/spread.hpp"

#include <algorithm>
#include <cmath>

#include "core/formula/indexing.hpp"

namespace tombola {
namespace {

/// The data that all of the node's items are taken from, if they are.
const Value* data_behind(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.constant()) return node.value.get();
  const bool rearranges = node.op == Op::gather || node.op == Op::transpose ||
                          node.op == Op::reshape || node.is_map("narrow");
  return rearranges ? data_behind(graph, node.arguments[0]) : nullptr;
}

/// Whether equal items of it might have a sum that rounds.
bool sums_round(const Graph& graph, NodeId id) {
  if (graph[id].truth || graph[id].bound != 0) return false;
  const Value* const data = data_behind(graph, id);
  const auto is_short = [](double x) {
    return std::fabs(x) < 0x1p24 && 4 * x == std::floor(4 * x);
  };
  return data == nullptr || !std::ranges::all_of(data->items, is_short);
}

NodeId extreme_of(Graph& graph, const Term& x, std::string_view function, double identity) {
  return graph.reduce(function, filled(graph, x, graph.literal(identity)));
}

/// Three times 0.1, divided by 3, is not 0.1; with `clip` it is held between the extremes.
NodeId quotient_mean(Graph& graph, const Term& x, bool clip) {
  const NodeId mean =
      graph.map("/", {graph.sum(filled(graph, x, graph.literal(0))), length_of(graph, x)});
  if (!clip || !sums_round(graph, x.node)) return mean;
  return graph.map("clip", {mean, extreme_of(graph, x, "minimum", HUGE_VAL),
                            extreme_of(graph, x, "maximum", -HUGE_VAL)});
}

}  // namespace

NodeId mean_along(Graph& graph, const Term& x) {
  return quotient_mean(graph, x, x.is_selection() || data_behind(graph, x.node) != nullptr);
}

Term deviations(Graph& graph, const Term& x) {
  // Data are measured from their first item, so that a far origin does not round their mean.
  const bool is_data = !x.axes[0].mask && graph[x.node].constant() && graph[x.node].shape.rows > 0;
  const Term shifted =
      is_data ? x.with(graph.map("-", {x.node, graph.gather(x.node, graph.literal(0))})) : x;
  return x.with(graph.map("-", {shifted.node, quotient_mean(graph, shifted, true)}));
}

NodeId sum_of_squares(Graph& graph, const Term& x) {
  return graph.sum(filled(graph, x.with(graph.map("*", {x.node, x.node})), graph.literal(0)));
}

std::optional<NodeId> squares_out_of_range(Graph& graph, NodeId source, NodeId squares) {
  // Even the product of two such sums is in range.
  const int most = graph.single_precision() ? 60 : 500;
  const auto is_safe = [&](double x) {
    return x == 0 || std::isnan(x) || std::abs(std::ilogb(x)) < most / 5;
  };
  const Value* const data = data_behind(graph, source);
  if (data != nullptr && std::ranges::all_of(data->items, is_safe)) return std::nullopt;
  return graph.map("or", {graph.map("<", {squares, graph.literal(std::ldexp(1, -most))}),
                          graph.map("<", {graph.literal(std::ldexp(1, most)), squares})});
}

NodeId largest_size(Graph& graph, const Term& x) {
  const double most = graph.single_precision() ? 0x1p126 : 0x1p1022;
  return graph.map("clip", {extreme_of(graph, x.with(graph.map("abs", {x.node})), "maximum", 0),
                            graph.literal(1 / most), graph.literal(most)});
}

NodeId root_of_squares(Graph& graph, NodeId source, const Term& x, NodeId squares,
                       const std::function<NodeId(NodeId)>& root) {
  const std::optional<NodeId> out_of_range = squares_out_of_range(graph, source, squares);
  if (!out_of_range) return root(squares);
  const NodeId size = largest_size(graph, x);
  const NodeId scaled = root(sum_of_squares(graph, x.with(graph.map("/", {x.node, size}))));
  return graph.rescue(*out_of_range, graph.map("*", {scaled, size}), root(squares));
}

}  // namespace tombola
