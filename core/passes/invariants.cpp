// A sum, a mean or a sort does not depend on the order of its items. For shuffled data it is
// therefore the same in every sample, and the host computes it. This makes corr(x, y[p]) one pass,
// and ranks the data of rank(y[p]) once.
#include "core/ir/lookups.hpp"
#include "core/passes/passes.hpp"

namespace tombola::passes {

Roots invariants(Graph& graph, const Roots& roots) {
  Lookups lookups(graph);
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    Node node = graph[id];
    const bool ignores_order =
        node.op == Op::reduce || node.op == Op::mean || node.op == Op::sort || node.op == Op::kth;
    if (!ignores_order || node.is(Reduction::argmin) || node.mask()) return std::nullopt;
    const std::optional<NodeId> items = lookups.unordered(node.operands[0]);
    if (!items) return std::nullopt;
    node.operands[0] = *items;
    return graph.add(std::move(node));
  });
}

}  // namespace tombola::passes
