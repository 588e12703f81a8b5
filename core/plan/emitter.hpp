// Writes the statements that compute items of the graph's arrays, for one sample in each lane.
//
// An array is a function of its index: asking for an item emits only what that item needs, in the
// outermost scope where it can stand. So item-wise work fuses into the loop that consumes it.
// Only the nodes in `Choices::stored` are ever held whole.
#pragma once

#include <set>

#include "core/formula/subset_tables.hpp"
#include "core/plan/kernel_arguments.hpp"
#include "core/plan/scope.hpp"

namespace tombola {

/// A C++ expression, and the earliest place at which it may be used.
struct Code {
  enum class Type {
    single,
    wide,
    truth,
    /// An index that is the same in all lanes, and one that is not.
    count,
    bits,
  };

  std::string text;
  Type type = Type::count;
  Scope* scope = nullptr;
  int stage = 0;
};

/// An item of an array: `j` is 0 for a vector, and both are for a number.
struct Place {
  Code i;
  Code j;
};

/// What one attempt at a kernel learns for the next.
struct Choices {
  std::set<NodeId> stored;
  /// Whether the threads of a warp share each sample.
  bool shares_samples = false;
};

class Emitter {
 public:
  /// With `enumerating`, the caller keeps the arrangements' cells up to date.
  Emitter(const Plan& plan, const Choices& choices, bool enumerating, bool is_pilot);

  Scope& root() { return root_; }
  Place origin() { return {fixed(0), fixed(0)}; }
  /// The first stage in which the node's items can be had.
  int stage_of(NodeId id);
  /// The item of `id` that broadcasts to `place` in an array of this shape.
  Code operand(NodeId id, Shape shape, const Place& place);
  static std::string as(const Code& code, Code::Type type);
  /// Opens loops over every item of the shape; the innermost is the scope of `i`.
  Place loop_over(Shape shape, Scope& scope, int stage);
  static Code flat(const Place& place, Shape shape);

  std::string declare_cells(const Arrangement& arrangement);
  static std::string cells_of(const Arrangement& arrangement);

  /// Nodes that must be stored, or else the one most worth storing, or none if all is well.
  std::set<NodeId> more_to_store();

  KernelArguments arguments;
  std::set<std::string> headers;
  /// Declarations of what lasts from one sample to the next.
  std::vector<std::string> lasting;
  bool uses_coordinates = false;
  bool has_long_loop = false;
  /// For each lane.
  u64 stack_bytes = 0;
  u64 scratch_bytes = 0;

 private:
  /// One pass of an `each`, running in step with some loop.
  struct Pass {
    int number = 0;
    Code counter;
    /// By entry: its history's array, its lags' array, and its item.
    std::map<i64, std::string> histories;
    std::map<i64, std::string> lags;
    std::vector<Code> items;
  };

  // emitter.cpp
  Code item(NodeId id, const Place& place);
  std::optional<Code> compute(NodeId id, const Place& place);
  Code index(NodeId id, const Place& place);
  Code constant_item(NodeId id, const Place& place);
  Code map_item(const Node& node, const Place& place);
  Code gather_item(const Node& node, const Place& place);
  std::optional<Code> rescue_item(NodeId id, const Place& place);
  Code fixed(i64 n) { return {std::to_string(n), Code::Type::count, &root_}; }
  static Code::Type type_of(const Node& node);
  Code define(Code::Type type, const std::string& expression, const std::vector<Code>& operands,
              double cost);
  std::string fresh(std::string_view stem) { return fmt::format("{}_{}", stem, names_++); }
  /// The innermost scope of the operands, of the passes that the node is in, and of any branch.
  Scope& scope_for(const Node& node, const std::vector<Code>& operands);
  std::string key_of(NodeId id, const std::string& where) const;
  int stage_of_arguments(const Node& node);
  double item_cost(NodeId id);

  // emit_loops.cpp
  std::optional<Code> reduce_item(NodeId id, const Place& place);
  std::optional<Code> product_item(NodeId id, const Place& place);
  std::optional<Code> scan_item(NodeId id, const Place& place);
  std::optional<Code> each_item(NodeId id, const Place& place);
  void run_pass(const Node& node, Pass& pass);
  Code counter_of_loop(Scope& scope, int stage, i64 trips, bool may_divide);
  bool is_in_step(const Node& node, const Place& place);

  // emit_arrays.cpp
  std::string declare_array(std::string_view type, const std::string& name, i64 size,
                            int item_bytes);
  Code stored(NodeId id);
  /// Whether it is a constant matrix times a vector, of a size worth computing in blocks of rows.
  bool is_linear_map(const Node& node) const;
  void fill(NodeId id, const Code& array, Scope& scope, int stage);
  Code sorted_column(NodeId id, const Code& column);
  std::optional<Code> search_item(NodeId id, const Place& place);
  Code called(NodeId id);
  /// Each lane's own row of a constant matrix.
  Code row_of_constant(NodeId id, const Code& row);
  Code read(const Code& array, const Code& at);

  // emit_inputs.cpp
  const Arrangement& arrangement_of(NodeId draw) const;
  Code drawn_cells(const Arrangement& arrangement);
  /// The array of a `held` node.
  Code held(NodeId id);
  std::optional<Code> draw_item(NodeId id, const Place& place);
  /// Of a draw held as masks: a word of the mask of the labels up to `label`, or of those in `set`.
  std::string mask_word(NodeId draw, i64 label, const std::string& word);
  std::string set_word(NodeId draw, NodeId set, const std::string& word);
  Code subset_sum(const SubsetProduct& product, const Code& row);
  Code label_item(NodeId draw, NodeId table, const Code& at);

  const Plan* plan_;
  const Graph* graph_;
  const Choices* choices_;
  bool enumerating_;
  bool is_pilot_;
  Scope root_;
  /// The branches being written, innermost last. Nothing new may be placed outside them.
  std::vector<Scope*> branches_;
  std::map<int, Pass*> passes_;
  std::map<std::string, Pass> all_passes_;
  std::map<std::pair<std::string, Scope*>, Code> known_;
  std::map<NodeId, int> stages_;
  std::map<NodeId, double> costs_;
  /// How many items of each node are computed for one sample.
  std::map<NodeId, double> computed_;
  /// How many columns each sort puts in order for one sample, and how long each `each` is.
  std::map<NodeId, double> sorts_;
  std::map<int, double> loop_steps_;
  /// By the data that they sum.
  std::map<NodeId, std::string> subset_tables_;
  std::set<NodeId> must_store_;
  int names_ = 0;
};

}  // namespace tombola
