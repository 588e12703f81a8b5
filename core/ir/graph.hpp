// The array IR and its builder. The builder rewrites nothing: it only makes equal operations one
// node, and computes on the host whatever no sample changes.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "core/ir/inputs.hpp"

namespace tombola {

/// Thrown for an array or a chain of operations beyond the limits. Whoever knows the position adds it.
struct BadSize {
  std::string cause;
};

class Graph {
 public:
  Graph() = default;
  explicit Graph(bool single_precision) : single_precision_(single_precision) {}

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  bool single_precision() const { return single_precision_; }

  // Constants.
  NodeId literal(double x) { return literal(Value{{}, {x}}); }
  NodeId literal(Value value, bool boolean = false);
  NodeId boolean(bool x) { return literal({{}, {x ? 1.0 : 0.0}}, true); }
  /// A value that reaches kernels as an argument, so that changing it compiles nothing anew.
  NodeId data(Value value, bool boolean = false);
  NodeId as_data(NodeId id);
  /// The same value in a node that nothing else shares, so that derivatives can be taken by it.
  NodeId as_parameter(NodeId id);
  /// 0, 1, ..., n - 1.
  NodeId counting(i64 n);

  // Random values.
  NodeId coordinates(int input, Shape shape);
  NodeId fresh_coordinates(u32 stream, int slot, std::vector<NodeId> counters, Shape shape);
  NodeId arrangement(int input, Arrangement arrangement, Shape shape,
                     std::vector<NodeId> counters = {});
  NodeId given(i64 first, Shape shape);
  NodeId estimate(int reduction, Shape shape);
  /// The streams of fresh coordinates that two numbers share.
  std::set<u32> paired_streams;
  /// What the sampler promises of its coordinates.
  Range coordinate_range;
  /// By input, and so in the file's order.
  std::map<int, Arrangement> arrangements;
  const Arrangement& arrangement_of(NodeId id) const { return arrangements.at(nodes_[id].input); }

  // Operations, as `Op` describes them.
  NodeId map(const Function& function, std::vector<NodeId> operands);
  NodeId map(Fn id, std::vector<NodeId> operands) {
    return map(item_function(id), std::move(operands));
  }
  NodeId branch(NodeId condition, NodeId then, NodeId otherwise);
  NodeId call(const Function& function, std::vector<NodeId> operands, u32 stream);
  NodeId assume(NodeId x, const Type& type);
  NodeId reduce(Reduction reduction, NodeId x, std::optional<NodeId> mask = std::nullopt);
  NodeId sum(NodeId x, std::optional<NodeId> mask = std::nullopt) {
    return reduce(Reduction::sum, x, mask);
  }
  NodeId mean(NodeId x, NodeId count, std::optional<NodeId> mask);
  NodeId scan(Reduction reduction, NodeId x);
  NodeId sort(NodeId x) { return operation(Op::sort, {x}, nodes_[x].shape); }
  NodeId order(NodeId x) { return operation(Op::order, {x}, nodes_[x].shape); }
  NodeId kth(NodeId x, NodeId k) { return operation(Op::kth, {x, k}, nodes_[x].shape.row()); }
  NodeId search(NodeId sorted, NodeId x, bool strictly);
  NodeId product(NodeId a, NodeId b);
  /// If the source is empty, all items are NaN.
  NodeId gather(NodeId source, NodeId index);
  NodeId scatter_add(NodeId values, NodeId index, i64 size);
  NodeId reshape(NodeId x, Shape shape);
  NodeId broadcast(NodeId x, Shape shape);
  NodeId transpose(NodeId x);
  NodeId stack(std::vector<NodeId> items);
  /// Any operation that has no attributes.
  NodeId operation(Op op, std::vector<NodeId> operands, Shape shape);

  // Short forms of those.
  /// An index out of range gives NaN.
  NodeId checked_gather(NodeId source, NodeId index);
  /// Column j of a matrix, or item j of a vector.
  NodeId column_of(NodeId x, i64 j);
  NodeId column(NodeId x) { return reshape(x, Shape::matrix(nodes_[x].shape.size(), 1)); }
  NodeId flatten(NodeId x) { return reshape(x, Shape::vector(nodes_[x].shape.size())); }
  /// To the model's precision.
  NodeId narrow(NodeId x) { return single_precision_ ? map(Fn::narrow, {x}) : x; }
  /// To single precision, even while new nodes are in double.
  NodeId to_single(NodeId x);

  // Notes for derivatives, as `Fn` describes them. They are left out where no parameter can matter.
  bool has_parameters() const { return has_parameters_; }
  NodeId frozen(NodeId x) { return nodes_[x].may_move ? map(Fn::frozen, {x}) : x; }
  NodeId moves_as(NodeId x, NodeId like);

  // Loops. A new counter opens a region, whose body is then built from it and from states.
  NodeId counter(i64 steps);
  NodeId state(NodeId counter, int slot, Shape shape);
  NodeId loop(NodeId counter, const Loop& parts, bool stops_early = false);
  /// A loop like this one, with other parts.
  NodeId with_parts(Node loop, const Loop& parts);
  NodeId final_state(NodeId loop, int state);
  NodeId path(NodeId loop, int yield);
  /// The vector of `item` at each step of a loop that carries nothing.
  NodeId each(NodeId counter, NodeId item) { return path(loop(counter, {.yields = {item}}), 0); }
  /// Whether the next value is the state with one item replaced, which needs no copy.
  bool updates_in_place(NodeId state, NodeId next) const {
    return nodes_[next].op == Op::update && nodes_[next].operands[0] == state;
  }

  /// Adds a node whose operation, operands, attributes and shape are set, or finds its equal.
  NodeId add(Node node);
  /// `roots` and all that they depend on, in ascending order, not looking behind constants.
  std::vector<NodeId> reachable(const std::vector<NodeId>& roots) const;
  /// The same, with all that constants were computed from.
  std::vector<NodeId> ancestry(const std::vector<NodeId>& roots) const;
  /// Whether any of them needs an outside model.
  bool calls_outside(const std::vector<NodeId>& roots) const;
  /// Keeps a plugin's function for as long as nodes may point to it.
  const Function& own(Function function) { return functions_.emplace_back(std::move(function)); }
  /// The same, unless it has one with that spelling and shape, so that equal calls are one node.
  const Function& own_once(Function function);

  /// While one lives, new nodes are in double precision even in a single-precision model.
  class DoublePrecision {
   public:
    explicit DoublePrecision(Graph& graph, bool wanted = true)
        : graph_(&graph), earlier_(std::exchange(graph.in_double_, graph.in_double_ || wanted)) {}
    DoublePrecision(const DoublePrecision&) = delete;
    DoublePrecision& operator=(const DoublePrecision&) = delete;
    ~DoublePrecision() { graph_->in_double_ = earlier_; }

   private:
    Graph* graph_;
    bool earlier_;
  };

 private:
  Node start(Op op, std::vector<NodeId> operands, Shape shape) const;
  NodeId constant(Value value, bool boolean, bool literal);
  void inherit(Node& node) const;
  std::vector<NodeId> walk(const std::vector<NodeId>& roots, bool behind_constants) const;

  std::deque<Node> nodes_;
  std::deque<Function> functions_;
  std::map<std::vector<i64>, NodeId> known_;
  std::map<i64, NodeId> countings_;
  bool single_precision_ = false;
  bool in_double_ = false;
  bool has_parameters_ = false;
  int region_count_ = 0;
};

}  // namespace tombola
