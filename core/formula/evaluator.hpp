// Computes nodes on the host, each once.
#pragma once

#include <cmath>

#include "core/formula/evaluate.hpp"
#include "core/formula/operations.hpp"

namespace tombola {

class Evaluator {
 public:
  Evaluator(const Graph& graph, Given given) : graph_(&graph), values_(std::move(given)) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  SharedValue value(NodeId id) {
    if (const auto found = values_.find(id); found != values_.end()) return found->second;
    SharedValue result = fresh_value(id);
    for (const int loop : (*graph_)[id].loops) loops_[loop].computed.push_back(id);
    return values_[id] = std::move(result);
  }

  SharedValue compute(const Node& node) {
    if (node.op == Op::constant) return node.value;
    if (node.op == Op::each) return run_loop(node);
    if (node.op == Op::step) return scalar(static_cast<double>(loops_[node.loop].step));
    if (node.op == Op::history) return loops_[node.loop].entries[node.detail];
    if (node.op == Op::lag) {
      const Loop& loop = loops_[node.loop];
      const i64 at = loop.step - node.distance;
      return scalar(at < 0 ? NAN : loop.entries[node.detail]->items[at]);
    }
    return std::make_shared<const Value>(apply_operation(node, arguments_of(node)));
  }

 protected:
  virtual SharedValue fresh_value(NodeId id) {
    const Node& node = (*graph_)[id];
    return node.constant() ? node.value : compute(node);
  }

  std::vector<SharedValue> arguments_of(const Node& node) {
    std::vector<SharedValue> arguments;
    arguments.reserve(node.arguments.size());
    for (const NodeId id : node.arguments) arguments.push_back(value(id));
    return arguments;
  }

  const Graph& graph() const { return *graph_; }

  /// Another evaluator to take through every loop in step with this one.
  Evaluator* twin = nullptr;

 private:
  struct Loop {
    i64 step = 0;
    std::vector<std::shared_ptr<Value>> entries;
    /// What has been computed for this step.
    std::vector<NodeId> computed;
  };

  static SharedValue scalar(double x) { return std::make_shared<const Value>(Value{{}, {x}}); }

  void start_loop(const Node& node) {
    Loop& loop = loops_[node.loop] = {};
    for (std::size_t k = 0; k < node.arguments.size(); ++k) {
      loop.entries.push_back(
          std::make_shared<Value>(Value{node.shape, std::vector<double>(node.shape.rows, NAN)}));
    }
    if (twin != nullptr) twin->start_loop(node);
  }

  void take_step(const Node& node) {
    Loop& loop = loops_[node.loop];
    std::vector<double> items;
    for (const SharedValue& item : arguments_of(node)) items.push_back(item->items[0]);
    for (std::size_t k = 0; k < items.size(); ++k) loop.entries[k]->items[loop.step] = items[k];
    for (const NodeId id : loop.computed) values_.erase(id);
    loop.computed.clear();
    ++loop.step;
    if (twin != nullptr) twin->take_step(node);
  }

  SharedValue run_loop(const Node& node) {
    start_loop(node);
    for (i64 step = 0; step < node.shape.rows; ++step) take_step(node);
    return loops_[node.loop].entries[node.detail];
  }

  const Graph* graph_;
  Given values_;
  std::map<int, Loop> loops_;
};

}  // namespace tombola
