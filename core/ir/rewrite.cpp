#include "core/ir/rewrite.hpp"

namespace tombola {
namespace {

NodeId replaced(NodeId id, const std::map<NodeId, NodeId>& replacements) {
  const auto found = replacements.find(id);
  return found == replacements.end() ? id : found->second;
}

Roots replaced(Roots ids, const std::map<NodeId, NodeId>& replacements) {
  for (NodeId& id : ids) id = replaced(id, replacements);
  return ids;
}

NodeId rebuilt(Graph& graph, NodeId id, const std::map<NodeId, NodeId>& replacements) {
  Roots operands = replaced(graph[id].operands, replacements);
  if (operands == graph[id].operands) return id;
  Node node = graph[id];
  node.operands = std::move(operands);
  return graph.add(std::move(node));
}

NodeId with_type(Graph& graph, NodeId id, const Type& known) {
  if (known.is_boolean() && !graph[id].is_boolean()) id = graph.map(Fn::to_boolean, {id});
  const Node& node = graph[id];
  // The bounds of a whole number matter to whatever it indexes. Of others, only NaN matters.
  const bool shows_it = known.is_whole() ? node.is_whole() && known.range.contains(node.range)
                                         : known.range.may_be_nan || !node.range.may_be_nan;
  return shows_it ? id : graph.assume(id, known);
}

}  // namespace

Roots rewrite(Graph& graph, const Roots& roots, const Rule& rule) {
  std::map<NodeId, NodeId> replacements;
  for (const NodeId original : graph.reachable(roots)) {
    if (graph[original].constant()) continue;
    const Graph::DoublePrecision precision(graph, !graph[original].single);
    NodeId id = rebuilt(graph, original, replacements);
    if (!graph[id].constant()) id = rule(original, id).value_or(id);
    if (id != original) replacements[original] = with_type(graph, id, graph[original]);
  }
  return replaced(roots, replacements);
}

Roots replace(Graph& graph, const Roots& roots, const std::map<NodeId, NodeId>& replacements) {
  return rewrite(graph, roots, [&](NodeId original, NodeId id) {
    return replacements.contains(original) ? replacements.at(original) : id;
  });
}

Roots substitute(Graph& graph, const Roots& roots, std::map<NodeId, NodeId> replacements) {
  for (const NodeId id : graph.reachable(roots)) {
    if (!graph[id].constant() && !replacements.contains(id))
      replacements[id] = rebuilt(graph, id, replacements);
  }
  return replaced(roots, replacements);
}

NodeId substitute(Graph& graph, NodeId root, std::map<NodeId, NodeId> replacements) {
  return substitute(graph, Roots{root}, std::move(replacements))[0];
}

}  // namespace tombola
