// What an experiment computes, as a graph of a few array operations. Equal terms are one node, and
// whatever no sample changes is computed on the host as it is added.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "core/formula/functions.hpp"
#include "core/formula/value.hpp"

namespace tombola {

/// A node's arguments always have lower numbers than it has.
using NodeId = int;

enum class Op {
  constant,
  /// The sampler's coordinates: run number `detail` of consecutive dimensions.
  coordinates,
  /// The items that arrangement `detail` draws or enumerates.
  draw,
  /// `function` of its arguments, item by item, with broadcasting.
  map,
  /// `function` folded over the first axis; a scan keeps every step.
  reduce,
  scan,
  /// Along the first axis.
  sort,
  order,
  /// (sorted, x): how many items of `sorted` are at most x, or below it if `detail` is 1.
  /// A matrix is searched column by column.
  search,
  /// (source, index): items or rows. Every index is in range.
  gather,
  reshape,
  transpose,
  /// Numbers into a vector, or vectors into the rows of a matrix.
  stack,
  /// The matrix product. If `detail` is 1, the first is zero below its diagonal.
  product,
  /// (condition, slow, fast): like `where`, but `slow` is computed only if some lane needs it.
  rescue,
  /// All the results of the plugin function `function`, one after another. If `detail` is not 0,
  /// that is the random stream it draws from.
  call,
  /// (draw, values...): the values as a vector. They depend on the draw's first `detail` items
  /// alone, so a kernel holds them until those change.
  held,
  /// The counter of loop `loop`.
  step,
  /// Entry `detail` of loop `loop`: its items so far, and its item `distance` steps back.
  history,
  lag,
  /// All items of entry `detail` of loop `loop`. The arguments are the formulas of all its entries.
  each,
};

struct Node {
  Op op = Op::constant;
  std::vector<NodeId> arguments;
  Shape shape;
  const Function* function = nullptr;
  i64 detail = 0;
  int loop = -1;
  i64 distance = 0;
  bool truth = false;
  /// Held in double precision even in a single-precision model.
  bool wide = false;
  /// If not 0, every item is a whole number from 0 to bound - 1.
  i64 bound = 0;

  // The graph fills in the rest.
  /// Depends on the sample.
  bool varies = false;
  /// Depends on the earlier items of a loop.
  bool recurs = false;
  /// The loops whose counter or earlier items it depends on, outermost first. A random call is
  /// given those that it stands in, since it draws anew at each of their steps.
  std::vector<int> loops;
  /// Made only of numbers written in the model, so it may stand in a kernel's source.
  bool literal = false;
  int depth = 0;
  /// Set if it is the same for every sample and step.
  SharedValue value;

  bool constant() const { return value != nullptr; }
  bool is_random() const {
    return op == Op::coordinates || op == Op::draw || (op == Op::call && detail != 0);
  }
  bool is_map(std::string_view name) const { return op == Op::map && function->name == name; }
};

/// Thrown for an array or a chain of terms beyond the limits. Whoever knows the position adds it.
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

  /// Adds the node as it is, or finds its equal.
  NodeId add(Node node);

  NodeId literal(double x);
  NodeId literal(Value value, bool truth = false);
  /// A value that reaches kernels as an argument, so that changing it compiles nothing anew.
  NodeId data(Value value, bool truth = false);
  NodeId as_data(NodeId id);
  /// 0, 1, ..., n - 1.
  NodeId counting(i64 n);

  NodeId map(const Function& function, std::vector<NodeId> arguments);
  NodeId map(std::string_view function, std::vector<NodeId> arguments);
  NodeId reduce(std::string_view function, NodeId x);
  NodeId sum(NodeId x) { return reduce("+", x); }
  /// Every index must be in range, unless the source is empty: then all items are NaN.
  NodeId gather(NodeId source, NodeId index);
  /// An index out of range gives NaN.
  NodeId checked_gather(NodeId source, NodeId index);
  /// Column j of a matrix, or item j of a vector.
  NodeId column_of(NodeId x, i64 j) {
    return gather(nodes_[x].shape.rank == 2 ? transpose(x) : x, literal(static_cast<double>(j)));
  }
  NodeId reshape(NodeId x, Shape shape);
  NodeId column(NodeId x) { return reshape(x, Shape::matrix(nodes_[x].shape.size(), 1)); }
  NodeId flatten(NodeId x) { return reshape(x, Shape::vector(nodes_[x].shape.size())); }
  NodeId broadcast(NodeId x, Shape shape);
  NodeId transpose(NodeId x);
  NodeId stack(std::vector<NodeId> items);
  NodeId product(NodeId a, NodeId b);
  NodeId rescue(NodeId condition, NodeId slow, NodeId fast);
  NodeId sort(NodeId x);
  NodeId order(NodeId x);
  NodeId search(NodeId sorted, NodeId x, bool strictly);
  /// To the model's precision.
  NodeId narrow(NodeId x);

  struct PermutedData {
    NodeId data;
    NodeId permutation;
  };
  /// If `x` is all the items or rows of a constant, in an order that is drawn.
  std::optional<PermutedData> as_permuted_data(NodeId x);

  /// `root` with some nodes replaced by others of the same shape.
  NodeId substitute(NodeId root, std::map<NodeId, NodeId> replacements);
  /// `roots` and all that they depend on, in ascending order, not looking behind constants.
  std::vector<NodeId> reachable(const std::vector<NodeId>& roots) const;

  int new_loop() { return loop_count_++; }
  /// Keeps a plugin's function for as long as nodes may point to it.
  const Function& own(Function function) { return functions_.emplace_back(std::move(function)); }

  /// Draws of a few labels, which kernels hold as bit masks; and how often each label occurs, if
  /// that is the same in every sample.
  std::map<NodeId, std::vector<double>> label_counts;
  bool is_labelling(NodeId id) const { return label_counts.contains(id); }
  /// Whether it says which items of such a draw have one of a literal set of labels.
  bool is_set_of_labels(const Node& node) const {
    return node.op == Op::gather && is_labelling(node.arguments[1]) &&
           nodes_[node.arguments[0]].literal && nodes_[node.arguments[0]].truth;
  }
  /// For masks made from them, the node that holds how many items are selected.
  std::map<NodeId, NodeId> group_sizes;
  /// Draws that hold each of 0..n-1 once.
  std::set<NodeId> permutations;
  /// Faster forms of some nodes. They round differently, so that a sum of zeros may miss zero, and
  /// are for outputs that allow for rounding.
  std::map<NodeId, NodeId> shortcuts;

  /// While one lives, new nodes are wide: distributions see all the bits of their coordinates.
  class Widened {
   public:
    explicit Widened(Graph& graph) : graph_(&graph) { ++graph.widened_; }
    Widened(const Widened&) = delete;
    Widened& operator=(const Widened&) = delete;
    ~Widened() { --graph_->widened_; }

   private:
    Graph* graph_;
  };

 private:
  void inherit(Node& node) const;
  std::optional<NodeId> quadratic_form(NodeId a, NodeId x);
  std::optional<NodeId> map_before_gather(const Function& function,
                                          const std::vector<NodeId>& arguments);

  std::deque<Node> nodes_;
  std::deque<Function> functions_;
  std::map<std::vector<i64>, NodeId> known_;
  bool single_precision_ = false;
  int loop_count_ = 0;
  int widened_ = 0;
};

}  // namespace tombola
