// Chooses how to find an item of sorted order, such as a median. A long vector is searched as it
// is, a short one is sorted, and selected data are counted off in an order that the host found.
// The two middle items of an even count share one search.
#include <algorithm>
#include <set>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

constexpr i64 most_sorted = 256;
/// Searching a long vector for more items than this takes longer than sorting it.
constexpr int most_searches = 2;

/// Whether the node reads one item of a sorted vector, and does so once for each sort.
bool reads_one_item(const Graph& graph, const Node& node) {
  if (node.op != Op::gather || node.shape.rank != 0) return false;
  const Node& sorted = graph[node.operands[0]];
  return sorted.op == Op::sort && !sorted.constant() && sorted.regions == node.regions;
}

/// The sorts of long vectors of which only a few items are read.
std::set<NodeId> needless_sorts(const Graph& graph, const std::vector<NodeId>& nodes,
                                const Roots& roots) {
  std::map<NodeId, int> searches;
  for (const NodeId id : roots) searches[id] = most_searches + 1;
  for (const NodeId id : nodes) {
    for (const NodeId operand : graph[id].operands)
      searches[operand] += reads_one_item(graph, graph[id]) ? 1 : most_searches + 1;
  }
  std::set<NodeId> found;
  for (const auto& [id, count] : searches) {
    if (graph[id].op == Op::sort && graph[id].shape.rows > most_sorted && count <= most_searches)
      found.insert(id);
  }
  return found;
}

/// Item k of the selected data is the least one up to which more than k are selected.
NodeId counted_off(Graph& graph, NodeId data, NodeId mask, NodeId k) {
  const NodeId so_far = graph.scan(Reduction::sum, graph.gather(mask, graph.order(data)));
  const NodeId item =
      graph.reduce(Reduction::minimum, graph.sort(data), graph.map(Fn::less, {k, so_far}));
  return graph.map(Fn::where,
                   {graph.map(Fn::at_most, {graph.literal(0), k}), item, graph.literal(NAN)});
}

/// Item k follows item k - 1, which is `before`: it is the same again, or else the least above it.
NodeId item_after(Graph& graph, NodeId x, NodeId before, NodeId k) {
  const NodeId at_most = graph.sum(graph.map(Fn::at_most, {x, before}));
  const NodeId is_above = graph.map(Fn::less, {before, x});
  const NodeId next = graph.reduce(Reduction::minimum,
                                   graph.map(Fn::where, {is_above, x, graph.literal(HUGE_VAL)}));
  return graph.map(Fn::where, {graph.map(Fn::less, {k, at_most}), before, next});
}

/// The search for the item just before the one that `node` finds, if it is among `nodes`.
std::optional<NodeId> search_before(const Graph& graph, const std::vector<NodeId>& nodes,
                                    const Node& node) {
  const auto place = [&](const Node& search) {
    const Node& k = graph[search.operands[1]];
    return k.literal ? k.value->items[0] : NAN;
  };
  if (!(place(node) >= 1 && place(node) < static_cast<double>(graph[node.operands[0]].shape.rows)))
    return std::nullopt;
  const auto found = std::ranges::find_if(nodes, [&](NodeId id) {
    const Node& other = graph[id];
    return other.op == Op::kth && other.operands[0] == node.operands[0] &&
           place(other) + 1 == place(node);
  });
  return found == nodes.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

Roots selection(Graph& graph, const Roots& roots) {
  const std::vector<NodeId> nodes = graph.reachable(roots);
  const std::set<NodeId> needless = needless_sorts(graph, nodes, roots);
  return rewrite(graph, roots, [&](NodeId original, NodeId id) -> std::optional<NodeId> {
    if (reads_one_item(graph, graph[id]) && graph[original].op == Op::gather &&
        needless.contains(graph[original].operands[0]))
      return graph.kth(graph[graph[id].operands[0]].operands[0], graph[id].operands[1]);
    if (graph[id].op != Op::kth) return std::nullopt;
    const NodeId x = graph[id].operands[0];
    const NodeId k = graph[id].operands[1];
    const Node& items = graph[x];
    if (items.is(Fn::where) && items.shape.rank == 1) {
      const auto is_vector = [&](int operand) {
        return graph[items.operands[operand]].shape == items.shape;
      };
      const Node& data = graph[items.operands[1]];
      const Node& filler = graph[items.operands[2]];
      if (is_vector(0) && is_vector(1) && data.constant() && !data.range.may_be_nan &&
          filler.constant() && filler.range.low == HUGE_VAL && !filler.range.may_be_nan) {
        return counted_off(graph, items.operands[1], items.operands[0], k);
      }
    }
    if (items.shape.rows <= most_sorted) return graph.checked_gather(graph.sort(x), k);
    const std::optional<NodeId> before = search_before(graph, nodes, graph[original]);
    if (!before || items.shape.rank != 1) return std::nullopt;
    return item_after(graph, x, graph.kth(x, graph[*before].operands[1]), k);
  });
}

}  // namespace tombola::passes
