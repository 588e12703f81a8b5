#include "core/formula/shortcuts.hpp"

#include <algorithm>
#include <cmath>

namespace tombola {
namespace {

/// What change in a value's rounding its readers can bear.
enum class Bears {
  none,
  /// One in proportion to the value, so that its sign and its zeros stay.
  relative,
  any,
};

/// Whether a relative change in an argument can become a change of sign, or leave a domain that
/// ends at 1.
bool magnifies(const Graph& graph, const Node& node, Bears bears) {
  if (node.op == Op::map && node.function->has(Function::ends_at_one)) return true;
  const auto is_negative = [&](NodeId id) {
    const SharedValue& value = graph[id].value;
    return graph[id].is_map("negative") ||
           (value && std::ranges::any_of(value->items, [](double x) { return x < 0; }));
  };
  const bool subtracts =
      node.is_map("-") || (node.is_map("+") && std::ranges::any_of(node.arguments, is_negative));
  return subtracts && bears == Bears::relative;
}

Bears passed_to(const Node& node, std::size_t argument) {
  const bool chooses = argument == 0 && (node.op == Op::rescue || node.is_map("where"));
  const bool indexes = argument == 1 && node.op == Op::gather;
  const bool jumps = node.op == Op::order || node.op == Op::search || node.op == Op::call ||
                     node.op == Op::each ||
                     (node.op == Op::map &&
                      (node.function->has(Function::discrete) ||
                       node.function->has(Function::jumps) || !node.function->header.empty()));
  if (chooses || indexes || jumps) return Bears::none;
  const bool has_domain =
      node.op == Op::map && (!node.function->has(Function::keeps_whole) || node.is_map("^"));
  return has_domain && !(node.is_map("/") && argument == 0) ? Bears::relative : Bears::any;
}

/// What lies behind a node in `whole` is not looked at.
std::map<NodeId, Bears> what_each_bears(const Graph& graph, NodeId root,
                                        const std::map<NodeId, NodeId>& whole) {
  std::map<NodeId, Bears> bears;
  const std::vector<NodeId> nodes = graph.reachable({root});
  for (const NodeId id : nodes) bears[id] = Bears::any;
  for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
    const Node& node = graph[*id];
    if (whole.contains(*id) && bears[*id] != Bears::none) continue;
    const Bears own = magnifies(graph, node, bears[*id]) ? Bears::none : bears[*id];
    for (std::size_t k = 0; k < node.arguments.size() && !node.constant(); ++k) {
      bears[node.arguments[k]] = std::min({bears[node.arguments[k]], own, passed_to(node, k)});
    }
  }
  return bears;
}

NodeId with_reciprocals(Graph& graph, NodeId root) {
  std::map<NodeId, NodeId> products;
  for (const auto& [id, bears] : what_each_bears(graph, root, {})) {
    const Node& node = graph[id];
    if (bears == Bears::none || !node.is_map("/") || node.constant() || !node.wide) continue;
    const SharedValue& divisor = graph[node.arguments[1]].value;
    const auto inverts = [](double x) { return std::isnormal(x) && std::isnormal(1 / x); };
    if (!divisor || !std::ranges::all_of(divisor->items, inverts)) continue;
    const NodeId reciprocal = graph.map("/", {graph.literal(1), node.arguments[1]});
    const NodeId product =
        graph.map("*", {graph.substitute(node.arguments[0], products), reciprocal});
    products[id] = product;
  }
  return graph.substitute(root, products);
}

}  // namespace

NodeId with_shortcuts(Graph& graph, NodeId root) {
  std::map<NodeId, NodeId> taken;
  for (const auto& [id, bears] : what_each_bears(graph, root, graph.shortcuts)) {
    const auto found = graph.shortcuts.find(id);
    if (found == graph.shortcuts.end()) continue;
    // Only a shortcut that is rescued when it cancels has a relative error.
    if (bears >= (graph[found->second].op == Op::rescue ? Bears::relative : Bears::any))
      taken.insert(*found);
  }
  return with_reciprocals(graph, graph.substitute(root, taken));
}

}  // namespace tombola
