// From one case of an enumeration to the next, the leading items of a composition seldom change.
// Sums and products over its items are written out from the first item to the last, and all that
// depends only on the leading ones is held until one of them changes. A case has the same bits
// however it is reached.
#include <algorithm>
#include <set>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

/// Sums over more items than this stay loops.
constexpr i64 most_written_out = 16;

/// The vectors whose item i depends on item i of the draw, and on nothing else that varies.
std::set<NodeId> item_wise_in(const Graph& graph, const std::vector<NodeId>& nodes, NodeId draw) {
  std::set<NodeId> found{draw};
  const auto fits = [&](NodeId id) { return graph[id].constant() || found.contains(id); };
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    if (node.constant() || node.shape != graph[draw].shape) continue;
    const bool looks_up = node.op == Op::gather && graph[node.operands[0]].constant();
    if ((node.is_item_wise() || looks_up) && std::ranges::all_of(node.operands, fits))
      found.insert(id);
  }
  return found;
}

/// Writes sums and products of item-wise vectors as chains of single steps, first item first.
class Chains {
 public:
  Chains(Graph& graph, const std::set<NodeId>& item_wise)
      : graph_(&graph), item_wise_(&item_wise) {}

  std::optional<NodeId> of(const Node& node) {
    if (node.constant() || node.shape.rank != 0) return std::nullopt;
    if (node.op == Op::reduce && step_of(node.reduction) != Fn::other &&
        std::ranges::all_of(node.operands, [&](NodeId id) { return is_known(id); })) {
      return folded(node);
    }
    if (node.op != Op::product) return std::nullopt;
    const NodeId a = node.operands[0];
    const NodeId b = node.operands[1];
    const Node& left = (*graph_)[a];
    if (left.op == Op::triangular_product && left.operands[1] == b && is_item_wise(b))
      return quadratic(left.operands[0], b);
    if (!is_known(a) || !is_known(b)) return std::nullopt;
    return dot(a, b, length(b));
  }

 private:
  bool is_item_wise(NodeId id) const { return item_wise_->contains(id); }
  bool is_known(NodeId id) const { return (*graph_)[id].constant() || is_item_wise(id); }
  i64 length(NodeId x) const { return (*graph_)[x].shape.rows; }
  NodeId item(NodeId x, i64 k) { return graph_->column_of(x, k); }

  NodeId folded(const Node& reduce) {
    const NodeId identity = graph_->literal(identity_of(reduce.reduction));
    NodeId x = reduce.operands[0];
    if (reduce.mask()) x = graph_->map(Fn::where, {*reduce.mask(), x, identity});
    NodeId total = identity;
    for (i64 k = 0; k < length(x); ++k)
      total = graph_->map(step_of(reduce.reduction), {total, item(x, k)});
    return total;
  }

  NodeId dot(NodeId a, NodeId b, i64 count) {
    NodeId total = graph_->literal(0);
    for (i64 k = 0; k < count; ++k)
      total = graph_->map(Fn::multiply_add, {item(a, k), item(b, k), total});
    return total;
  }

  /// Column by column, since column j of an upper triangle meets only the items up to j.
  NodeId quadratic(NodeId triangle, NodeId x) {
    NodeId total = graph_->literal(0);
    for (i64 j = 0; j < length(x); ++j)
      total = graph_->map(Fn::multiply_add, {dot(item(triangle, j), x, j + 1), item(x, j), total});
    return total;
  }

  Graph* graph_;
  const std::set<NodeId>* item_wise_;
};

/// The single values that depend on the leading items alone.
std::set<NodeId> leading_terms(const Graph& graph, const std::vector<NodeId>& nodes,
                               const std::set<NodeId>& item_wise, i64 leading) {
  std::set<NodeId> found;
  const auto fits = [&](NodeId id) { return graph[id].constant() || found.contains(id); };
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    if (node.constant() || node.shape.rank != 0) continue;
    const bool picks = node.op == Op::gather && item_wise.contains(node.operands[0]) &&
                       graph[node.operands[1]].constant();
    if (picks ? graph[node.operands[1]].value->items[0] < static_cast<double>(leading)
              : node.is_item_wise() && std::ranges::all_of(node.operands, fits)) {
      found.insert(id);
    }
  }
  return found;
}

}  // namespace

Roots leading_items(Graph& graph, const Roots& roots) {
  // The last input is the one that steps fastest.
  if (graph.arrangements.empty()) return roots;
  const NodeId draw = graph.arrangements.rbegin()->second.node;
  const i64 leading = graph.arrangement_of(draw).setup.fast.leading;
  if (leading == 0 || graph[draw].shape.rows > most_written_out || graph.single_precision())
    return roots;
  const std::vector<NodeId> original = graph.reachable(roots);
  const std::set<NodeId> item_wise = item_wise_in(graph, original, draw);
  std::map<NodeId, NodeId> chains;
  for (const NodeId id : original) {
    if (const std::optional<NodeId> chain = Chains(graph, item_wise).of(graph[id]))
      chains[id] = *chain;
  }
  Roots chained = replace(graph, roots, chains);

  const std::vector<NodeId> nodes = graph.reachable(chained);
  const std::set<NodeId> terms =
      leading_terms(graph, nodes, item_wise_in(graph, nodes, draw), leading);
  std::set<NodeId> read(chained.begin(), chained.end());
  i64 saved = 0;
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    if (!terms.contains(id)) {
      read.insert(node.operands.begin(), node.operands.end());
    } else if (node.op != Op::assume && (node.op == Op::map || node.operands[0] != draw)) {
      saved += node.op == Op::map ? node.function->cost : 3;
    }
  }
  // Watching an item costs about two additions.
  if (saved <= 2 * leading) return chained;

  std::vector<NodeId> operands{draw};
  for (const NodeId id : terms) {
    if (read.contains(id) && (graph[id].op == Op::map || graph[id].operands[0] != draw))
      operands.push_back(id);
  }
  const NodeId held = graph.operation(Op::held, operands, Shape::vector(std::ssize(operands) - 1));
  std::map<NodeId, NodeId> readers;
  for (i64 k = 1; k < std::ssize(operands); ++k)
    readers[operands[k]] = graph.column_of(held, k - 1);
  return replace(graph, chained, readers);
}

}  // namespace tombola::passes
