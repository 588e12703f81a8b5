// f(table[i]) becomes f(table)[i], which the host can compute. For shuffled labels this turns
// g == "a" into a set of labels, which a kernel reads straight from its bit masks.
#include "core/ir/lookups.hpp"

#include <set>

#include "core/passes/passes.hpp"

namespace tombola::passes {

Roots lookups(Graph& graph, const Roots& roots) {
  constexpr int least_cost = 8;
  Lookups found(graph);
  // Only the last of a chain of functions needs a table.
  std::set<NodeId> last(roots.begin(), roots.end());
  for (const NodeId id : graph.reachable(roots)) {
    if (!graph[id].constant() && !found.find(id))
      last.insert(graph[id].operands.begin(), graph[id].operands.end());
  }
  const auto is_worthwhile = [&](const Lookup& lookup) {
    return is_labelling(graph, lookup.index) || lookup.reads > 1 || lookup.cost >= least_cost;
  };
  return rewrite(graph, roots, [&](NodeId original, NodeId id) -> std::optional<NodeId> {
    const std::optional<Lookup> lookup = last.contains(original) ? found.find(id) : std::nullopt;
    if (!lookup || !is_worthwhile(*lookup)) return std::nullopt;
    NodeId table = found.table(id);
    // A set of labels goes into the kernel's source, and equal sets become one node.
    const Node& set = graph[table];
    if (is_labelling(graph, lookup->index) && set.is_boolean() && set.shape.rank == 1 &&
        !set.range.may_be_nan)
      table = graph.literal(*set.value, true);
    return graph.gather(table, lookup->index);
  });
}

}  // namespace tombola::passes
