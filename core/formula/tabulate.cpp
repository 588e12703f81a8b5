#include "core/formula/tabulate.hpp"

#include "core/formula/evaluate.hpp"

namespace tombola {
namespace {

/// A look-up costs about this many additions, and a larger table would leave the cache.
constexpr int least_cost = 20;
constexpr i64 largest_table = 1 << 16;

/// A term that depends on each item of one draw alone.
struct Simple {
  NodeId draw;
  int cost;
};

std::optional<Simple> simple_term(const Graph& graph, NodeId id,
                                  const std::map<NodeId, Simple>& known) {
  const Node& node = graph[id];
  if (node.op == Op::draw) {
    const bool small = node.bound > 0 && node.bound <= largest_table / node.shape.size();
    return small && node.shape.rank < 2 ? std::optional(Simple{id, 0}) : std::nullopt;
  }
  if (node.op != Op::map || node.constant() || node.shape.rank == 2) return std::nullopt;
  std::optional<Simple> result;
  for (const NodeId argument : node.arguments) {
    if (graph[argument].constant()) continue;
    const auto found = known.find(argument);
    if (found == known.end() || graph[argument].shape != node.shape) return std::nullopt;
    if (result && result->draw != found->second.draw) return std::nullopt;
    const int before = result ? result->cost : node.function->cost;
    result = Simple{found->second.draw, std::min(before + found->second.cost, 1 << 20)};
  }
  return result;
}

/// A table with a column for each term, and a row for each item and value of the draw.
NodeId rows_for(Graph& graph, const std::vector<NodeId>& terms, NodeId draw) {
  const i64 n = graph[draw].shape.rows;
  Value table{Shape::matrix(graph[draw].bound * n, std::ssize(terms)), {}};
  table.items.resize(table.shape.size());
  for (i64 x = 0; x < graph[draw].bound; ++x) {
    const Given all{{draw, std::make_shared<const Value>(
                               Value{graph[draw].shape, std::vector(n, static_cast<double>(x))})}};
    for (i64 k = 0; k < table.shape.columns; ++k) {
      const SharedValue values = evaluate(graph, terms[k], all);
      for (i64 i = 0; i < n; ++i)
        table.items[(i * graph[draw].bound + x) * table.shape.columns + k] = values->items[i];
    }
  }
  const NodeId starts =
      graph.map("*", {graph.counting(n), graph.literal(static_cast<double>(graph[draw].bound))});
  const NodeId index = graph[draw].shape.rank == 0 ? draw : graph.map("+", {draw, starts});
  return graph.gather(graph.data(std::move(table), graph[terms[0]].truth), index);
}

}  // namespace

std::vector<NodeId> tabulated(Graph& graph, const std::vector<NodeId>& roots) {
  std::map<NodeId, Simple> simple;
  std::set<NodeId> outermost(roots.begin(), roots.end());
  for (const NodeId id : graph.reachable(roots)) {
    if (const std::optional<Simple> term = simple_term(graph, id, simple)) {
      simple[id] = *term;
    } else {
      outermost.insert(graph[id].arguments.begin(), graph[id].arguments.end());
    }
  }
  // By draw, and by whether they are truth values.
  std::map<std::pair<NodeId, bool>, std::vector<NodeId>> groups;
  for (const auto& [id, term] : simple) {
    if (term.cost >= least_cost && outermost.contains(id))
      groups[{term.draw, graph[id].truth}].push_back(id);
  }
  std::map<NodeId, NodeId> look_ups;
  for (const auto& [key, terms] : groups) {
    // Kernels read two neighbouring items for the price of one.
    for (auto first = terms.begin(); first != terms.end();) {
      const std::vector<NodeId> pair(first, first + std::min<i64>(2, terms.end() - first));
      const NodeId rows = rows_for(graph, pair, key.first);
      for (i64 k = 0; k < std::ssize(pair); ++k) look_ups[*first++] = graph.column_of(rows, k);
    }
  }
  std::vector<NodeId> results = roots;
  if (look_ups.empty()) return results;
  for (NodeId& root : results) root = graph.substitute(root, look_ups);
  return results;
}

}  // namespace tombola
