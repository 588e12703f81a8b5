// A division by data becomes a multiplication, where nothing could make a jump of the last digit.
#include <algorithm>

#include "core/passes/passes.hpp"
#include "core/passes/tolerance.hpp"

namespace tombola::passes {

Roots reciprocals(Graph& graph, const Roots& roots) {
  const std::map<NodeId, Tolerance> tolerance = tolerances(graph, roots);
  return rewrite(graph, roots, [&](NodeId original, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    if (!node.is(Fn::divide) || node.single || tolerance.at(original) == Tolerance::none)
      return std::nullopt;
    const SharedValue& divisor = graph[node.operands[1]].value;
    const auto inverts = [](double x) { return std::isnormal(x) && std::isnormal(1 / x); };
    if (!divisor || !std::ranges::all_of(divisor->items, inverts)) return std::nullopt;
    return graph.map(Fn::multiply, {node.operands[0],
                                    graph.map(Fn::divide, {graph.literal(1), node.operands[1]})});
  });
}

}  // namespace tombola::passes
