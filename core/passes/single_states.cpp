// In a single-precision model, a state whose next value is in single precision is read in it too, so
// that a recurrence does not convert back and forth at every step.
#include "core/passes/passes.hpp"

namespace tombola::passes {

Roots single_states(Graph& graph, const Roots& roots) {
  if (!graph.single_precision()) return roots;
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    if (graph[id].op != Op::loop) return std::nullopt;
    Loop parts = parts_of(graph[id]);
    std::map<NodeId, NodeId> narrowed;
    for (std::size_t k = 0; k < parts.states.size(); ++k) {
      const Node& next = graph[parts.next[k]];
      if (next.element == Element::f32 && next.shape.rank == 0)
        narrowed[parts.states[k]] = graph.to_single(parts.states[k]);
    }
    parts.next = substitute(graph, parts.next, narrowed);
    parts.yields = substitute(graph, parts.yields, narrowed);
    return graph.with_parts(graph[id], parts);
  });
}

}  // namespace tombola::passes
