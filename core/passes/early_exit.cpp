// `any` and `all` stop at the item that settles them, if no later item could be NaN. A comparison
// such as min(x) > c is an `all`.
#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

constexpr i64 fewest_items = 32;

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

}  // namespace

Roots early_exit(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    if ((node.is(Reduction::any) || node.is(Reduction::all)) && may_stop(graph, node))
      return stopping(graph, node);
    const bool compares = (node.is(Fn::less) || node.is(Fn::at_most)) && node.shape.rank == 0;
    return compares ? as_quantifier(graph, node) : std::nullopt;
  });
}

}  // namespace tombola::passes
