// The host evaluator. It computes `data`, observed statistics and their rounding error, and is
// the oracle that kernels are tested against.
#pragma once

#include <map>

#include "core/ir/graph.hpp"

namespace tombola {

/// Values for coordinates and arrangements.
using Given = std::map<NodeId, SharedValue>;

/// A node, not yet in the graph, whose operands are.
SharedValue evaluate(const Graph& graph, const Node& node);
SharedValue evaluate(const Graph& graph, NodeId id, const Given& given);

/// Which items are the same in every sample by construction: they stay numbers when all that is
/// random is NaN.
std::vector<bool> constant_items(const Graph& graph, NodeId id);

/// Computes each node once, or once in each step of the loops that it belongs to.
class Evaluator {
 public:
  Evaluator(const Graph& graph, Given given) : graph_(&graph), values_(std::move(given)) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  SharedValue value(NodeId id);
  /// From its operands, even if it is a constant.
  SharedValue compute(const Node& node);

 protected:
  virtual SharedValue fresh_value(NodeId id);
  std::vector<SharedValue> operands_of(const Node& node);
  const Graph& graph() const { return *graph_; }

  /// Another evaluator to take through every loop in step with this one.
  Evaluator* twin = nullptr;

 private:
  /// One run of a loop. Its states are by slot.
  struct Run {
    i64 step = 0;
    std::map<int, std::shared_ptr<Value>> states;
    std::vector<std::shared_ptr<Value>> paths;
    /// What has been computed for this step.
    std::vector<NodeId> computed;
  };

  void start_loop(const Node& loop);
  void take_step(const Node& loop, const Loop& parts);
  void run_loop(NodeId id);

  const Graph* graph_;
  Given values_;
  std::map<int, Run> running_;
  std::map<NodeId, Run> finished_;
};

}  // namespace tombola
