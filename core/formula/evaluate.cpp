#include "core/formula/evaluate.hpp"

#include <cmath>

#include "core/formula/evaluator.hpp"

namespace tombola {
SharedValue evaluate(const Graph& graph, const Node& node) {
  return Evaluator(graph, {}).compute(node);
}

SharedValue evaluate(const Graph& graph, NodeId id, const Given& given) {
  return Evaluator(graph, given).value(id);
}

std::vector<bool> constant_items(const Graph& graph, NodeId id) {
  std::vector<bool> constant(graph[id].shape.size());
  Given given;
  for (const NodeId one : graph.reachable({id})) {
    const Node& node = graph[one];
    if (node.shape.size() > most_items) return constant;
    if (!node.is_random()) continue;
    given[one] = std::make_shared<const Value>(
        Value{node.shape, std::vector<double>(node.shape.size(), NAN)});
  }
  const SharedValue value = evaluate(graph, id, given);
  for (std::size_t i = 0; i < constant.size(); ++i) constant[i] = !std::isnan(value->items[i]);
  return constant;
}

}  // namespace tombola
