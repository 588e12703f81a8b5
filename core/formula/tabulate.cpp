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

NodeId look_up(Graph& graph, NodeId id, NodeId draw) {
  const i64 n = graph[draw].shape.rows;
  Value table{Shape::vector(graph[draw].bound * n), {}};
  for (i64 x = 0; x < graph[draw].bound; ++x) {
    const Value all{graph[draw].shape, std::vector(n, static_cast<double>(x))};
    const SharedValue row = evaluate(graph, id, {{draw, std::make_shared<const Value>(all)}});
    table.items.insert(table.items.end(), row->items.begin(), row->items.end());
  }
  const NodeId start = graph.map("*", {draw, graph.literal(static_cast<double>(n))});
  const NodeId index =
      graph[draw].shape.rank == 0 ? draw : graph.map("+", {start, graph.counting(n)});
  return graph.gather(graph.data(std::move(table), graph[id].truth), index);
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
  std::map<NodeId, NodeId> look_ups;
  for (const auto& [id, term] : simple) {
    if (term.cost >= least_cost && outermost.contains(id))
      look_ups[id] = look_up(graph, id, term.draw);
  }
  std::vector<NodeId> results = roots;
  if (look_ups.empty()) return results;
  for (NodeId& root : results) root = graph.substitute(root, look_ups);
  return results;
}

}  // namespace tombola
