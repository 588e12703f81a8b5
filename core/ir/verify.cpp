#include "core/ir/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/ir/lookups.hpp"

namespace tombola {
namespace {

/// The rule that a loop breaks, or null.
const char* fault_in_loop(const Graph& graph, const Node& loop) {
  if (std::ssize(loop.operands) < 3 * i64{loop.states})
    return "each state needs an initial and a next value";
  const Loop parts = parts_of(loop);
  for (std::size_t k = 0; k < parts.states.size(); ++k) {
    const Node& state = graph[parts.states[k]];
    const Node& initial = graph[parts.initial[k]];
    if (state.op != Op::state || state.region != loop.region)
      return "its states must be of its region";
    if (std::ranges::count(initial.regions, loop.region) > 0)
      return "an initial value must come from outside it";
    if (graph[parts.next[k]].shape != state.shape ||
        (initial.shape.rank > 0 && initial.shape != state.shape))
      return "a state must keep its shape";
  }
  for (const NodeId id : graph.reachable(loop.operands)) {
    if (graph[id].op == Op::state && graph[id].region == loop.region &&
        std::ranges::count(parts.states, id) == 0)
      return "its body may read only the states that it carries";
  }
  if (loop.stops_early && (parts.states.empty() || graph[parts.states[0]].shape.rank > 0))
    return "its first state must say whether it goes on";
  const auto is_matrix = [&](NodeId id) { return graph[id].shape.rank == 2; };
  return std::ranges::any_of(parts.yields, is_matrix) ? "a yield cannot be a matrix" : nullptr;
}

const char* fault_in(const Graph& graph, const Node& node) {
  const auto x = [&](std::size_t k) -> const Node& { return graph[node.operands.at(k)]; };
  const auto unless = [](bool holds, const char* rule) { return holds ? nullptr : rule; };
  const auto broadcasts = [&](NodeId id) {
    return broadcast_shape(graph[id].shape, node.shape) == node.shape;
  };
  const auto is_loop = [&](NodeId id) { return graph[id].op == Op::loop; };
  if (std::ranges::any_of(node.operands, is_loop) !=
      (node.op == Op::final_state || node.op == Op::path))
    return "final_state and path read a loop, and nothing else does";
  if (const std::optional<NodeId> mask = node.mask();
      mask &&
      (!graph[*mask].is_boolean() || graph[*mask].shape != Shape::vector(x(0).shape.rows))) {
    return "a mask has a boolean for each row";
  }
  switch (node.op) {
    case Op::map:
    case Op::branch:
    case Op::broadcast:
    case Op::assume:
      return unless(std::ranges::all_of(node.operands, broadcasts),
                    "operands must broadcast to its shape");
    case Op::reduce:
    case Op::mean:
    case Op::kth:
      return unless(x(0).shape.rank > 0 && node.shape == x(0).shape.row(),
                    "it must remove the first axis");
    case Op::scan:
    case Op::sort:
    case Op::order:
      return unless(x(0).shape.rank > 0 && node.shape == x(0).shape,
                    "it must keep an array's shape");
    case Op::product:
    case Op::triangular_product:
      return unless(
          (x(0).shape.rank == 2 ? x(0).shape.columns : x(0).shape.rows) == x(1).shape.rows,
          "the inner lengths must be equal");
    case Op::subset_sum:
      return unless(x(0).constant() && is_labelling(graph, node.operands[1]) && x(2).literal,
                    "it reads a constant table by a literal set of labels");
    case Op::gather:
    case Op::update:
      return unless(x(1).indexes(x(0).shape.rows),
                    "the index's type must show that it is in range");
    case Op::scatter_add:
      return unless(x(1).indexes(node.shape.rows) && x(0).shape == x(1).shape,
                    "each value needs an index whose type shows that it is in range");
    case Op::reshape:
    case Op::transpose:
      return unless(x(0).shape.size() == node.shape.size(), "it must keep the number of items");
    case Op::stack:
      return unless(
          std::ranges::all_of(node.operands,
                              [&](NodeId id) { return graph[id].shape == node.shape.row(); }),
          "its operands must all have the shape of a row");
    case Op::held:
      return unless(x(0).op == Op::arrangement, "it must watch an arrangement");
    case Op::loop:
      return fault_in_loop(graph, node);
    default:
      return nullptr;
  }
}

}  // namespace

void verify(const Graph& graph, const std::vector<NodeId>& roots) {
  const auto require = [&](NodeId id, const char* fault) {
    if (fault == nullptr) return;
    throw std::logic_error(
        fmt::format("the IR is not well formed at %{} ({}): {}", id, name_of(graph[id].op), fault));
  };
  for (const NodeId id : roots)
    require(id, graph[id].regions.empty() ? nullptr : "a root must stand outside every loop");
  for (const NodeId id : graph.reachable(roots)) {
    if (!graph[id].constant()) require(id, fault_in(graph, graph[id]));
  }
}

}  // namespace tombola
