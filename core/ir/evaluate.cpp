#include "core/ir/evaluate.hpp"

#include <algorithm>
#include <cmath>

#include "core/ir/operations.hpp"
#include "core/support/signals.hpp"

namespace tombola {

SharedValue Evaluator::value(NodeId id) {
  if (const auto found = values_.find(id); found != values_.end()) return found->second;
  const Node& node = (*graph_)[id];
  if (node.op == Op::loop) run_loop(id);
  SharedValue result = node.op == Op::loop ? nullptr : fresh_value(id);
  for (const int region : node.regions) running_[region].computed.push_back(id);
  return values_[id] = std::move(result);
}

SharedValue Evaluator::fresh_value(NodeId id) {
  const Node& node = (*graph_)[id];
  return node.constant() ? node.value : compute(node);
}

std::vector<SharedValue> Evaluator::operands_of(const Node& node) {
  std::vector<SharedValue> operands;
  for (const NodeId id : node.operands) operands.push_back(value(id));
  return operands;
}

SharedValue Evaluator::compute(const Node& node) {
  if (node.op == Op::constant) return node.value;
  if (node.op == Op::counter)
    return std::make_shared<const Value>(
        Value{{}, {static_cast<double>(running_[node.region].step)}});
  if (node.op == Op::state) return running_[node.region].states.at(node.slot);
  const std::vector<SharedValue> operands = operands_of(node);
  if (node.op != Op::path && node.op != Op::final_state)
    return std::make_shared<const Value>(apply_operation(node, operands));
  const Run& run = finished_.at(node.operands[0]);
  if (node.op == Op::path) return run.paths[node.slot];
  return run.states.at((*graph_)[(*graph_)[node.operands[0]].operands[node.slot]].slot);
}

void Evaluator::start_loop(const Node& loop) {
  const Loop parts = parts_of(loop);
  Run run;
  for (std::size_t k = 0; k < parts.states.size(); ++k) {
    const Node& state = (*graph_)[parts.states[k]];
    std::vector<double> items = value(parts.initial[k])->items;
    items.resize(state.shape.size(), double{items[0]});
    run.states[state.slot] = std::make_shared<Value>(Value{state.shape, std::move(items)});
  }
  for (const NodeId yield : parts.yields) {
    const Shape row = (*graph_)[yield].shape;
    const Shape shape = row.rank == 0 ? loop.shape : Shape::matrix(loop.shape.rows, row.rows);
    if (shape.size() > most_items)
      throw BadSize{shape.described() + " is too large for the host to compute"};
    run.paths.push_back(std::make_shared<Value>(Value{shape, std::vector<double>(shape.size())}));
  }
  running_[loop.region] = std::move(run);
  if (twin != nullptr) twin->start_loop(loop);
}

void Evaluator::take_step(const Node& loop, const Loop& parts) {
  Run& run = running_[loop.region];
  for (std::size_t k = 0; k < parts.yields.size(); ++k) {
    const SharedValue row = value(parts.yields[k]);
    std::ranges::copy(row->items, run.paths[k]->items.begin() + run.step * row->shape.size());
  }
  // Every next value is read before any state changes: either whole, or as one item and its place.
  std::vector<std::pair<i64, std::vector<double>>> changes;
  for (std::size_t k = 0; k < parts.states.size(); ++k) {
    const std::vector<NodeId>& operands = (*graph_)[parts.next[k]].operands;
    if (graph_->updates_in_place(parts.states[k], parts.next[k])) {
      changes.emplace_back(std::lround(value(operands[1])->items[0]), value(operands[2])->items);
    } else {
      changes.emplace_back(0, value(parts.next[k])->items);
    }
  }
  for (std::size_t k = 0; k < changes.size(); ++k) {
    std::vector<double>& items = run.states[(*graph_)[parts.states[k]].slot]->items;
    std::ranges::copy(changes[k].second, items.begin() + changes[k].first);
  }
  for (const NodeId id : std::exchange(run.computed, {})) values_.erase(id);
  ++run.step;
  if (twin != nullptr) twin->take_step(loop, parts);
}

void Evaluator::run_loop(NodeId id) {
  const Node& loop = (*graph_)[id];
  const Loop parts = parts_of(loop);
  start_loop(loop);
  const auto has_stopped = [&] {
    return loop.stops_early && parts.yields.empty() && value(parts.states[0])->items[0] != 1;
  };
  for (i64 step = 0; step < loop.shape.rows && !has_stopped(); ++step) {
    throw_if_interrupted();
    take_step(loop, parts);
  }
  for (const NodeId stale : running_[loop.region].computed) values_.erase(stale);
  finished_[id] = std::move(running_[loop.region]);
}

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
    if (node.shape.size() > most_items && node.op != Op::loop) return constant;
    // A loop that may be too long to run here could end with anything.
    const bool is_unknown =
        node.op == Op::final_state && graph[node.operands[0]].shape.size() > most_items;
    if (!node.is_random() && !is_unknown) continue;
    given[one] = std::make_shared<const Value>(
        Value{node.shape, std::vector<double>(node.shape.size(), NAN)});
  }
  const SharedValue value = evaluate(graph, id, given);
  for (std::size_t i = 0; i < constant.size(); ++i) constant[i] = !std::isnan(value->items[i]);
  return constant;
}

}  // namespace tombola
