#include "core/passes/tolerance.hpp"

#include <algorithm>

namespace tombola::passes {
namespace {

/// Whether a relative change in an operand can become a change of sign, or leave a domain that
/// ends at 1.
bool magnifies(const Graph& graph, const Node& node, Tolerance tolerance) {
  if (node.has(Function::ends_at_one)) return true;
  const auto is_negative = [&](NodeId id) {
    return graph[id].is(Fn::negative) || (graph[id].constant() && graph[id].range.low < 0);
  };
  const bool subtracts = node.is(Fn::subtract) ||
                         (node.is(Fn::add) && std::ranges::any_of(node.operands, is_negative));
  return subtracts && tolerance == Tolerance::relative;
}

Tolerance tolerance_of_operand(const Node& node, std::size_t operand) {
  if (node.is(Reduction::argmin)) return Tolerance::none;
  switch (node.op) {
    case Op::map:
      break;
    case Op::branch:
      return operand == 0 ? Tolerance::none : Tolerance::any;
    case Op::gather:
    case Op::reduce:
    case Op::mean:
    case Op::kth:
    case Op::scatter_add:
      return operand == 0 ? Tolerance::any : Tolerance::none;
    case Op::scan:
    case Op::sort:
    case Op::product:
    case Op::triangular_product:
    case Op::reshape:
    case Op::broadcast:
    case Op::transpose:
    case Op::stack:
    case Op::assume:
      return Tolerance::any;
    default:
      return Tolerance::none;
  }
  const bool jumps = node.has(Function::discrete) || node.has(Function::jumps) ||
                     !node.function->header.empty() || (node.is(Fn::where) && operand == 0);
  if (jumps) return Tolerance::none;
  const bool has_domain = !node.has(Function::keeps_whole) || node.is(Fn::power);
  return has_domain && !(node.is(Fn::divide) && operand == 0) ? Tolerance::relative
                                                              : Tolerance::any;
}

}  // namespace

std::map<NodeId, Tolerance> tolerances(const Graph& graph, const Roots& roots) {
  std::map<NodeId, Tolerance> found;
  for (const NodeId id : graph.reachable(roots)) found[id] = Tolerance::any;
  for (auto entry = found.rbegin(); entry != found.rend(); ++entry) {
    const Node& node = graph[entry->first];
    const Tolerance own = magnifies(graph, node, entry->second) ? Tolerance::none : entry->second;
    for (std::size_t k = 0; k < node.operands.size() && !node.constant(); ++k) {
      Tolerance& operand = found.at(node.operands[k]);
      operand = std::min({operand, own, tolerance_of_operand(node, k)});
    }
  }
  return found;
}

}  // namespace tombola::passes
