// Makes one loop of those that differ only in their yields, and drops the states that nothing reads.
#include <algorithm>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

/// What is read of one loop: states after its last step, and yields.
struct Reads {
  std::set<NodeId> states;
  std::vector<NodeId> yields;
};

/// Equal for loops that take the same steps.
std::vector<NodeId> steps_of(const Node& loop) {
  std::vector<NodeId> key(loop.operands.begin(), loop.operands.begin() + 3 * i64{loop.states});
  key.push_back(loop.region);
  return key;
}

NodeId part_read(const Graph& graph, const Node& reader) {
  const Loop parts = parts_of(graph[reader.operands[0]]);
  return (reader.op == Op::path ? parts.yields : parts.states)[reader.slot];
}

Loop live_parts(const Graph& graph, const Node& loop, const Reads& reads) {
  const Loop parts = parts_of(loop);
  std::vector<NodeId> needed = reads.yields;
  needed.insert(needed.end(), reads.states.begin(), reads.states.end());
  if (loop.stops_early) needed.push_back(parts.states[0]);
  for (std::size_t count = 0;;) {
    const std::vector<NodeId> reached = graph.reachable(needed);
    Loop live{.yields = reads.yields};
    for (std::size_t k = 0; k < parts.states.size(); ++k) {
      if (!std::ranges::binary_search(reached, parts.states[k])) continue;
      live.states.push_back(parts.states[k]);
      live.initial.push_back(parts.initial[k]);
      live.next.push_back(parts.next[k]);
      needed.push_back(parts.next[k]);
    }
    if (std::exchange(count, live.states.size()) == live.states.size()) return live;
  }
}

/// The roots with one loop changed, if any can be. The loops in and before it then have other readers.
std::optional<Roots> with_one_pruned(Graph& graph, const Roots& roots) {
  std::map<std::vector<NodeId>, std::vector<NodeId>> readers;
  for (const NodeId id : graph.reachable(roots)) {
    const Node& node = graph[id];
    if (!node.constant() && (node.op == Op::path || node.op == Op::final_state))
      readers[steps_of(graph[node.operands[0]])].push_back(id);
  }
  for (auto entry = readers.rbegin(); entry != readers.rend(); ++entry) {
    Reads reads;
    for (const NodeId id : entry->second) {
      const NodeId part = part_read(graph, graph[id]);
      if (graph[id].op == Op::final_state) reads.states.insert(part);
      if (graph[id].op == Op::path && std::ranges::count(reads.yields, part) == 0)
        reads.yields.push_back(part);
    }
    std::ranges::sort(reads.yields);
    const Node& old = graph[graph[entry->second[0]].operands[0]];
    const Loop live = live_parts(graph, old, reads);
    const NodeId loop = graph.with_parts(old, live);
    std::map<NodeId, NodeId> moved;
    for (const NodeId id : entry->second) {
      const bool is_path = graph[id].op == Op::path;
      const std::vector<NodeId>& list = is_path ? live.yields : live.states;
      const auto slot =
          static_cast<int>(std::ranges::find(list, part_read(graph, graph[id])) - list.begin());
      if (graph[id].operands[0] != loop)
        moved[id] = is_path ? graph.path(loop, slot) : graph.final_state(loop, slot);
    }
    if (!moved.empty()) return replace(graph, roots, moved);
  }
  return std::nullopt;
}

}  // namespace

Roots live_states(Graph& graph, const Roots& roots) {
  Roots pruned = roots;
  while (const std::optional<Roots> next = with_one_pruned(graph, pruned)) pruned = *next;
  return pruned;
}

}  // namespace tombola::passes
