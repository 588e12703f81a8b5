// `any` and `all` stop at the item that settles them, if no later item could be NaN. A comparison
// such as min(x) > c is an `all`. A reduction of the first so many items stops after the last of them.
#include <algorithm>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

constexpr i64 fewest_items = 32;
constexpr i64 fewest_masked = 8;

bool may_stop(const Graph& graph, const Node& reduce) {
  return reduce.op == Op::reduce && !reduce.constant() && reduce.shape.rank == 0 &&
         !reduce.range.may_be_nan && graph[reduce.operands[0]].shape.rows >= fewest_items;
}

NodeId stopping(Graph& graph, Node reduce) {
  reduce.stops_early = true;
  return graph.add(std::move(reduce));
}

/// c < min(x) and max(x) < c hold if they hold for all items, and their opposites if for any.
std::optional<NodeId> as_quantifier(Graph& graph, const Node& comparison) {
  for (const int side : {0, 1}) {
    const Node& extreme = graph[comparison.operands[side]];
    const bool is_least = extreme.is(Reduction::minimum);
    if ((!is_least && !extreme.is(Reduction::maximum)) || !may_stop(graph, extreme) ||
        extreme.mask() || !graph[comparison.operands[1 - side]].constant() ||
        comparison.range.may_be_nan) {
      continue;
    }
    std::vector<NodeId> operands = comparison.operands;
    operands[side] = extreme.operands[0];
    const Reduction quantifier = is_least == (side == 1) ? Reduction::all : Reduction::any;
    return stopping(graph,
                    graph[graph.reduce(quantifier, graph.map(*comparison.function, operands))]);
  }
  return std::nullopt;
}

/// Whether a mask, like (1..n) <= count, stays false once it is false.
bool is_prefix(const Graph& graph, const Node& mask) {
  if (!mask.is(Fn::less) && !mask.is(Fn::at_most)) return false;
  const Node& places = graph[mask.operands[0]];
  return places.constant() && places.shape.rank == 1 && places.shape.rows >= fewest_masked &&
         !places.range.may_be_nan && std::ranges::is_sorted(places.value->items) &&
         graph[mask.operands[1]].shape.rank == 0;
}

/// The sum of where(mask, x, 0), or of mask*x for a finite x, is that of x under the mask.
std::optional<NodeId> over_prefix(Graph& graph, const Node& reduce) {
  if (reduce.op != Op::reduce || reduce.is_boolean() || reduce.shape.rank > 0) return std::nullopt;
  if (const std::optional<NodeId> mask = reduce.mask())
    return is_prefix(graph, graph[*mask]) ? std::optional(stopping(graph, reduce)) : std::nullopt;
  const Node& terms = graph[reduce.operands[0]];
  if (!reduce.is(Reduction::sum) || (!terms.is(Fn::where) && !terms.is(Fn::multiply))) return {};
  const bool is_second = terms.is(Fn::multiply) && is_prefix(graph, graph[terms.operands[1]]);
  const NodeId mask = terms.operands[is_second ? 1 : 0];
  const NodeId x = terms.operands[is_second ? 0 : 1];
  const Range& last = graph[terms.operands.back()].range;
  const bool rest_is_zero = terms.is(Fn::where)
                                ? last.low == 0 && last.high == 0 && !last.may_be_nan
                                : graph[x].range.is_finite();
  if (!rest_is_zero || !is_prefix(graph, graph[mask])) return std::nullopt;
  return stopping(graph, graph[graph.sum(graph.broadcast(x, terms.shape), mask)]);
}

}  // namespace

Roots early_exit(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    if ((node.is(Reduction::any) || node.is(Reduction::all)) && may_stop(graph, node))
      return stopping(graph, node);
    const bool compares = (node.is(Fn::less) || node.is(Fn::at_most)) && node.shape.rank == 0;
    return compares ? as_quantifier(graph, node) : over_prefix(graph, node);
  });
}

}  // namespace tombola::passes
