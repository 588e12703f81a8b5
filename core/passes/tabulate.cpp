// A costly function of a small drawn integer, such as lgamma(k + 1) for k up to 556, is computed
// once into a lookup table. Unlike `lookups`, the function may differ from one item to the next.
#include <set>

#include "core/ir/evaluate.hpp"
#include "core/passes/passes.hpp"

namespace tombola::passes {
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
  if (node.op == Op::arrangement) {
    const bool small = node.indexes(largest_table / node.shape.size());
    return small && node.shape.rank < 2 ? std::optional(Simple{id, 0}) : std::nullopt;
  }
  if (node.op != Op::map || node.constant() || node.shape.rank == 2) return std::nullopt;
  std::optional<Simple> result;
  for (const NodeId operand : node.operands) {
    if (graph[operand].constant()) continue;
    const auto found = known.find(operand);
    if (found == known.end() || graph[operand].shape != node.shape) return std::nullopt;
    if (result && result->draw != found->second.draw) return std::nullopt;
    const int before = result ? result->cost : node.function->cost;
    result = Simple{found->second.draw, std::min(before + found->second.cost, 1 << 20)};
  }
  return result;
}

/// A table with a column for each term, and a row for each item and value of the draw.
NodeId rows_for(Graph& graph, const std::vector<NodeId>& terms, NodeId draw) {
  const i64 n = graph[draw].shape.rows;
  const i64 values = std::lround(graph[draw].range.high) + 1;
  Value table{Shape::matrix(values * n, std::ssize(terms)), {}};
  table.items.resize(table.shape.size());
  for (i64 x = 0; x < values; ++x) {
    const Given all{{draw, std::make_shared<const Value>(
                               Value{graph[draw].shape, std::vector(n, static_cast<double>(x))})}};
    for (i64 k = 0; k < table.shape.columns; ++k) {
      const SharedValue items = evaluate(graph, terms[k], all);
      for (i64 i = 0; i < n; ++i)
        table.items[(i * values + x) * table.shape.columns + k] = items->items[i];
    }
  }
  const NodeId starts =
      graph.map(Fn::multiply, {graph.counting(n), graph.literal(static_cast<double>(values))});
  const NodeId index = graph[draw].shape.rank == 0 ? draw : graph.map(Fn::add, {draw, starts});
  return graph.gather(graph.data(std::move(table), graph[terms[0]].is_boolean()), index);
}

}  // namespace

Roots tabulate(Graph& graph, const Roots& roots) {
  std::map<NodeId, Simple> simple;
  std::set<NodeId> outermost(roots.begin(), roots.end());
  for (const NodeId id : graph.reachable(roots)) {
    if (const std::optional<Simple> term = simple_term(graph, id, simple)) {
      simple[id] = *term;
    } else if (!graph[id].constant()) {
      outermost.insert(graph[id].operands.begin(), graph[id].operands.end());
    }
  }
  // By draw, and by whether they are booleans.
  std::map<std::pair<NodeId, bool>, std::vector<NodeId>> groups;
  for (const auto& [id, term] : simple) {
    if (term.cost >= least_cost && outermost.contains(id))
      groups[{term.draw, graph[id].is_boolean()}].push_back(id);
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
  return replace(graph, roots, look_ups);
}

}  // namespace tombola::passes
