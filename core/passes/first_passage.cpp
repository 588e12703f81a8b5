// A path that is knocked out needs no more steps. In where(all(x > c), f(sum(x)), 0), the sum matters
// only while the `all` still holds, so the two become one loop that stops early.
#include <algorithm>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

constexpr i64 fewest_steps = 64;

/// Whether the node has no use for its operand number `k` once the quantifier is settled.
bool ignores(const Graph& graph, const Node& node, std::size_t k, NodeId quantifier) {
  // What a node is by then, if it is the quantifier or its negation.
  const auto settled = [&](NodeId id) -> std::optional<bool> {
    const bool negated = graph[id].is(Fn::logical_not);
    if ((negated ? graph[id].operands[0] : id) != quantifier) return std::nullopt;
    return graph[quantifier].is(Reduction::any) != negated;
  };
  if (node.is(Fn::where)) return k > 0 && settled(node.operands[0]) == (k == 2);
  if (!node.is(Fn::multiply) && !node.is(Fn::logical_and) && !node.is(Fn::logical_or)) return false;
  return graph[node.operands[k]].range.is_finite() &&
         settled(node.operands[1 - k]) == node.is(Fn::logical_or);
}

/// The nodes behind the roots, by way of the operands that `follows` accepts.
std::set<NodeId> reached(const Graph& graph, Roots waiting,
                         const std::function<bool(NodeId, std::size_t)>& follows) {
  std::set<NodeId> found;
  while (!waiting.empty()) {
    const NodeId id = waiting.back();
    waiting.pop_back();
    if (graph[id].constant() || !found.insert(id).second) continue;
    for (std::size_t k = 0; k < graph[id].operands.size(); ++k) {
      if (follows(id, k)) waiting.push_back(graph[id].operands[k]);
    }
  }
  return found;
}

/// Writes reductions and running totals of one length as the states of a loop.
class Steps {
 public:
  Steps(Graph& graph, const Node& quantifier)
      : graph_(&graph), counter_(graph.counter(graph[quantifier.operands[0]].shape.rows)) {
    // The first state is 1 for as long as nothing has settled the quantifier.
    const NodeId flag = add_state(1);
    NodeId goes_on = item(quantifier.operands[0]);
    if (quantifier.is(Reduction::any)) goes_on = graph.map(Fn::logical_not, {goes_on});
    parts_.next[0] = graph.map(Fn::where, {goes_on, flag, graph.literal(0)});
  }

  /// Of a `reduce` or a `scan`. Returns the number of its state.
  int carry(const Node& total) {
    const auto slot = static_cast<int>(parts_.states.size());
    const NodeId state = add_state(identity_of(total.reduction));
    const NodeId term = item(total.operands[0]);
    const Graph::DoublePrecision in_double(*graph_);
    parts_.next[slot] = graph_->map(step_of(total.reduction), {state, term});
    return slot;
  }

  NodeId loop() { return graph_->loop(counter_, parts_, true); }

 private:
  NodeId add_state(double first) {
    const auto slot = static_cast<int>(parts_.states.size());
    parts_.initial.push_back(graph_->literal(first));
    parts_.next.emplace_back();
    return parts_.states.emplace_back(graph_->state(counter_, slot, {}));
  }

  NodeId item(NodeId id) {
    Graph& graph = *graph_;
    if (graph[id].shape.size() == 1) return graph.reshape(id, {});
    if (const auto found = items_.find(id); found != items_.end()) return found->second;
    Node node = graph[id];
    if (node.constant() || (!node.is_item_wise() && node.op != Op::scan))
      return graph.gather(id, counter_);
    node.shape = {};
    if (node.op == Op::scan) {
      const int slot = carry(node);
      return items_[id] = graph.assume(parts_.next[slot], node);
    }
    for (NodeId& operand : node.operands) operand = item(operand);
    return items_[id] = graph.add(std::move(node));
  }

  Graph* graph_;
  NodeId counter_;
  Loop parts_;
  std::map<NodeId, NodeId> items_;
};

std::optional<Roots> as_loop(Graph& graph, const Roots& roots, NodeId quantifier) {
  const i64 steps = graph[graph[quantifier].operands[0]].shape.rows;
  const auto is_total = [&](NodeId id) {
    const Node& node = graph[id];
    return node.op == Op::reduce && !node.constant() && node.shape.rank == 0 &&
           node.regions.empty() && !node.mask() && graph[node.operands[0]].shape.rows == steps;
  };
  const std::set<NodeId> always = reached(graph, roots, [&](NodeId id, std::size_t k) {
    return !ignores(graph, graph[id], k, quantifier);
  });
  std::set<NodeId> joined{quantifier};
  for (const NodeId id : graph.reachable(roots)) {
    if (is_total(id) && !always.contains(id) && !graph[id].is_boolean() &&
        step_of(graph[id].reduction) != Fn::other &&
        std::ranges::none_of(graph.reachable(graph[id].operands), is_total))
      joined.insert(id);
  }
  // Nothing is saved if something else needs the whole path.
  const std::set<NodeId> others =
      reached(graph, roots, [&](NodeId id, std::size_t /*k*/) { return !joined.contains(id); });
  for (const NodeId id : graph.reachable({quantifier})) {
    if (graph[id].is_random() && graph[id].shape.size() >= steps && others.contains(id))
      return std::nullopt;
  }

  Steps body(graph, graph[quantifier]);
  std::map<NodeId, NodeId> results;
  for (const NodeId id : joined) results[id] = id == quantifier ? 0 : body.carry(graph[id]);
  const NodeId loop = body.loop();
  for (auto& [id, result] : results) {
    result = graph.final_state(loop, result);
    if (graph[id].element == Element::f32) result = graph.narrow(result);
  }
  const double holds = graph[quantifier].is(Reduction::all) ? 1 : 0;
  results[quantifier] = graph.map(Fn::equal, {results[quantifier], graph.literal(holds)});
  return replace(graph, roots, results);
}

}  // namespace

Roots first_passage(Graph& graph, const Roots& roots) {
  for (const NodeId id : graph.reachable(roots)) {
    const Node& node = graph[id];
    if (node.op != Op::reduce || !node.stops_early || !node.is_boolean() || node.mask() ||
        !node.regions.empty() || graph[node.operands[0]].shape.rows < fewest_steps)
      continue;
    if (const std::optional<Roots> changed = as_loop(graph, roots, id))
      return first_passage(graph, *changed);
  }
  return roots;
}

}  // namespace tombola::passes
