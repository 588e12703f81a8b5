// Where samples leave a loop at different steps, those that go on are packed together, so that no
// lane idles; see core/kernel/pool.hpp. A sample can move to another lane only with all that the
// loop reads of it, so those values become states too.
#include <algorithm>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

/// The most numbers that are worth moving with a sample, and the fewest steps that are worth it.
constexpr i64 most_moved = 48;
constexpr i64 fewest_packed_steps = 32;

/// What the body reads from outside the loop. Nothing if it reads a long array whose items cannot
/// be computed one at a time.
std::optional<std::set<NodeId>> captures_of(const Graph& graph, const Node& loop) {
  std::set<NodeId> seen;
  std::set<NodeId> captures;
  for (std::vector<NodeId> waiting = parts_of(loop).next; !waiting.empty();) {
    const NodeId id = waiting.back();
    const Node& node = graph[id];
    waiting.pop_back();
    if (!node.varies || !seen.insert(id).second) continue;
    if (node.regions.empty() && node.shape.size() <= most_moved / 3) {
      captures.insert(id);
    } else if (node.regions.empty() && !node.is_item_wise() && node.op != Op::coordinates &&
               !(node.op == Op::arrangement && graph.arrangement_of(id).gives_normals)) {
      return std::nullopt;
    } else {
      waiting.insert(waiting.end(), node.operands.begin(), node.operands.end());
    }
  }
  return captures;
}

}  // namespace

Roots compaction(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    Node loop = graph[id];
    if (loop.op != Op::loop || !loop.stops_early || !loop.regions.empty() ||
        loop.shape.rows < fewest_packed_steps || !parts_of(loop).yields.empty())
      return std::nullopt;
    const std::optional<std::set<NodeId>> captures = captures_of(graph, loop);
    if (!captures) return std::nullopt;
    Loop parts = parts_of(loop);
    int slot = 0;
    for (const NodeId state : parts.states) slot = std::max(slot, graph[state].slot);
    std::map<NodeId, NodeId> moved;
    for (const NodeId capture : *captures) {
      const NodeId state = graph.state(parts.states[0], ++slot, graph[capture].shape);
      const bool is_boolean = graph[capture].is_boolean();
      NodeId value = is_boolean ? graph.map(Fn::to_boolean, {state}) : state;
      if (graph[capture].element == Element::f32) value = graph.to_single(value);
      moved[capture] = graph.assume(value, graph[capture]);
      parts.states.push_back(state);
      parts.initial.push_back(capture);
      parts.next.push_back(state);
    }
    parts.next = substitute(graph, parts.next, moved);
    i64 numbers = 0;
    for (const NodeId state : parts.states) numbers += graph[state].shape.size();
    loop.compacts = true;
    return numbers <= most_moved ? std::optional(graph.with_parts(loop, parts)) : std::nullopt;
  });
}

}  // namespace tombola::passes
