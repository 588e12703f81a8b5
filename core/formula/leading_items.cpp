#include "core/formula/leading_items.hpp"

#include <algorithm>

#include "core/formula/operations.hpp"

namespace tombola {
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
    const bool looks_up = node.op == Op::gather && graph[node.arguments[0]].constant();
    if ((node.op == Op::map || looks_up) && std::ranges::all_of(node.arguments, fits))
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
    if (node.op == Op::reduce && is_item_wise(node.arguments[0]))
      return folded(*node.function, node.arguments[0]);
    if (node.op != Op::product) return std::nullopt;
    const NodeId a = node.arguments[0];
    const NodeId b = node.arguments[1];
    const Node& left = (*graph_)[a];
    if (left.op == Op::product && left.detail == 1 && left.arguments[1] == b && is_item_wise(b))
      return quadratic(left.arguments[0], b);
    const auto fits = [&](NodeId id) { return (*graph_)[id].constant() || is_item_wise(id); };
    if (!fits(a) || !fits(b)) return std::nullopt;
    return dot(a, b, length(b));
  }

 private:
  bool is_item_wise(NodeId id) const { return item_wise_->contains(id); }
  i64 length(NodeId x) const { return (*graph_)[x].shape.rows; }
  NodeId item(NodeId x, i64 k) { return graph_->column_of(x, k); }

  NodeId folded(const Function& function, NodeId x) {
    NodeId total = graph_->literal(identity_of(function));
    for (i64 k = 0; k < length(x); ++k) total = graph_->map(function, {total, item(x, k)});
    return total;
  }

  NodeId dot(NodeId a, NodeId b, i64 count) {
    NodeId total = graph_->literal(0);
    for (i64 k = 0; k < count; ++k)
      total = graph_->map("multiply_add", {item(a, k), item(b, k), total});
    return total;
  }

  /// Column by column, since column j of an upper triangle meets only the items up to j.
  NodeId quadratic(NodeId triangle, NodeId x) {
    NodeId total = graph_->literal(0);
    for (i64 j = 0; j < length(x); ++j)
      total = graph_->map("multiply_add", {dot(item(triangle, j), x, j + 1), item(x, j), total});
    return total;
  }

  Graph* graph_;
  const std::set<NodeId>* item_wise_;
};

std::vector<NodeId> substituted(Graph& graph, std::vector<NodeId> roots,
                                const std::map<NodeId, NodeId>& replacements) {
  for (NodeId& root : roots) root = graph.substitute(root, replacements);
  return roots;
}

/// The single values that depend on the leading items alone.
std::set<NodeId> leading_terms(const Graph& graph, const std::vector<NodeId>& nodes,
                               const std::set<NodeId>& item_wise, i64 leading) {
  std::set<NodeId> found;
  const auto fits = [&](NodeId id) { return graph[id].constant() || found.contains(id); };
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    if (node.constant() || node.shape.rank != 0) continue;
    const bool picks = node.op == Op::gather && item_wise.contains(node.arguments[0]) &&
                       graph[node.arguments[1]].constant();
    if (picks ? graph[node.arguments[1]].value->items[0] < static_cast<double>(leading)
              : node.op == Op::map && std::ranges::all_of(node.arguments, fits)) {
      found.insert(id);
    }
  }
  return found;
}

}  // namespace

std::vector<NodeId> with_leading_terms_held(Graph& graph, const std::vector<NodeId>& roots,
                                            NodeId draw, i64 leading) {
  if (leading == 0 || graph[draw].shape.rows > most_written_out || graph.single_precision())
    return roots;
  const std::vector<NodeId> original = graph.reachable(roots);
  const std::set<NodeId> item_wise = item_wise_in(graph, original, draw);
  std::map<NodeId, NodeId> chains;
  for (const NodeId id : original) {
    if (const std::optional<NodeId> chain = Chains(graph, item_wise).of(graph[id]))
      chains[id] = *chain;
  }
  std::vector<NodeId> chained = substituted(graph, roots, chains);

  const std::vector<NodeId> nodes = graph.reachable(chained);
  const std::set<NodeId> terms = leading_terms(graph, nodes, item_wise, leading);
  std::set<NodeId> read(chained.begin(), chained.end());
  i64 saved = 0;
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    if (!terms.contains(id)) {
      read.insert(node.arguments.begin(), node.arguments.end());
    } else if (node.op == Op::map || node.arguments[0] != draw) {
      saved += node.op == Op::map ? node.function->cost : 3;
    }
  }
  // Watching an item costs about two additions.
  if (saved <= 2 * leading) return chained;

  Node held{.op = Op::held, .arguments = {draw}, .detail = leading};
  for (const NodeId id : terms) {
    if (read.contains(id) && (graph[id].op == Op::map || graph[id].arguments[0] != draw))
      held.arguments.push_back(id);
  }
  const std::vector<NodeId> values(held.arguments.begin() + 1, held.arguments.end());
  held.shape = Shape::vector(std::ssize(values));
  const NodeId all = graph.add(std::move(held));
  std::map<NodeId, NodeId> readers;
  for (i64 k = 0; k < std::ssize(values); ++k) {
    const NodeId value = graph.column_of(all, k);
    readers[values[k]] = graph[values[k]].truth ? graph.map("truth", {value}) : value;
  }
  return substituted(graph, chained, readers);
}

}  // namespace tombola
