// One operation of the array IR. docs/architecture.md follows an example through it.
#pragma once

#include <span>
#include <vector>

#include "core/ir/functions.hpp"
#include "core/ir/type.hpp"

namespace tombola {

/// A node's operands always have lower numbers than it has.
using NodeId = int;

/// Operands are in brackets. Whatever works along an axis works along the first, on each column.
enum class Op {
  constant,
  /// The sampler's coordinates for `input`. Or, with (counters...), pseudo-random ones from `stream`,
  /// anew for each value of the loops' counters. Two such numbers may share a stream, by `slot`.
  coordinates,
  /// The items that the arrangement of `input` draws or enumerates; with (counters...), anew for each.
  arrangement,
  /// Items from `slot` on of the sample's row in a table that the host fills.
  given,
  /// The value of reduction number `input`, which the host knows once samples have been taken.
  estimate,

  /// (x...): `function` of the operands, item by item, with broadcasting.
  map,
  /// (condition, then, otherwise): a choice for each item, of which `then` is seldom needed. What
  /// only `then` reads is a region, which is computed only if some sample in flight needs it.
  branch,
  /// (counters..., x...): all the results of a plugin's `function`, one after another. If `stream`
  /// is not 0 it draws random numbers, anew for each value of the loops' counters.
  call,
  /// (x): x, which is known to have this node's type.
  assume,

  /// (x) or (x, mask): the `reduction` of the items, or of those where the mask holds.
  reduce,
  /// (x, count) or (x, count, mask): the mean of that many items. It lies between their extremes.
  mean,
  /// (x): the `reduction` of the items up to each one.
  scan,
  /// (x): the items in ascending order, or their indices in that order. One NaN makes all NaN.
  sort,
  order,
  /// (x, k): item k of the sorted x, or NaN if there is none.
  kth,
  /// (sorted, x): how many items of `sorted` are below x, or at most x.
  count_below,
  count_at_most,
  /// (a, b): the matrix product; in the second, `a` is 0 below its diagonal.
  product,
  triangular_product,
  /// (table, labels, set): the sum of the data whose label is in the set, from partial sums.
  subset_sum,

  /// (source, index): items or rows. The index's type shows that it is in range.
  gather,
  /// (values, index): a vector whose item i is the sum of the values whose index is i.
  scatter_add,
  /// (array, index, x): the vector with one item replaced.
  update,
  /// (x): the same items in this node's shape, repeated if it is a broadcast.
  reshape,
  broadcast,
  transpose,
  /// (x...): numbers as a vector, or vectors as the rows of a matrix.
  stack,
  /// (arrangement, x...): the numbers as a vector. They depend only on the arrangement's leading
  /// items, so an enumeration keeps them until those change.
  held,

  // A loop is a region. Its parameters are a counter and some states, and its body is every node
  // that depends on them.
  /// How many steps of the loop `region` came before this one.
  counter,
  /// The value that the loop `region` carries in `slot`, at the start of a step.
  state,
  /// See `Loop`. It has as many steps as rows, and is read only by the next two.
  loop,
  /// (loop): state number `slot` after the last step; yield number `slot`, with a row for each step.
  final_state,
  path,
};

/// `argmin` is the position of the first least item among those selected, or NaN if there are none.
enum class Reduction { sum, product, minimum, maximum, any, all, squared_deviations, argmin };

struct Node : Type {
  Op op = Op::constant;
  std::vector<NodeId> operands;

  // Attributes, each used by the operations that name it.
  const Function* function = nullptr;
  Reduction reduction = Reduction::sum;
  /// Whether the remaining items or steps may be skipped: for `any` and `all`, once the result is
  /// settled; for another reduction, once its mask is false; for a loop, once its first state is not 1.
  bool stops_early = false;
  /// For a loop that stops early: whether the samples that go on are packed together as others stop.
  bool compacts = false;
  int input = -1;
  u32 stream = 0;
  int region = -1;
  int slot = -1;
  /// How many states a `loop` has.
  int states = 0;
  /// Whether its arithmetic may be in single precision.
  bool may_be_single = false;

  // The graph fills in the rest.
  /// Whether it is.
  bool single = false;
  /// Whether it depends on the sample, and on the state of a loop that it stands in.
  bool varies = false;
  bool carried = false;
  /// Whether it may depend on a parameter that a derivative is taken by.
  bool may_move = false;
  /// The loops whose bodies it belongs to, ascending.
  std::vector<int> regions;
  /// Whether it is made only of numbers written in the model, and so may stand in a kernel's source.
  bool literal = false;
  int depth = 0;
  /// Set if it is the same for every sample and step.
  SharedValue value;

  bool constant() const { return value != nullptr; }
  bool is_random() const {
    return op == Op::coordinates || op == Op::arrangement || op == Op::given || stream != 0;
  }
  bool calls_outside() const { return op == Op::call && function->outside_model >= 0; }
  /// Whether each item depends only on the same item of each operand.
  bool is_item_wise() const { return op == Op::map || op == Op::assume; }
  bool is(Fn id) const { return op == Op::map && function->id == id; }
  bool is(Reduction kind) const { return op == Op::reduce && reduction == kind; }
  bool has(Function::Trait trait) const { return op == Op::map && function->has(trait); }
  /// The mask of a `reduce` or a `mean`.
  std::optional<NodeId> mask() const {
    const std::size_t place = op == Op::reduce ? 1 : 2;
    const bool has_mask = (op == Op::reduce || op == Op::mean) && operands.size() > place;
    return has_mask ? std::optional(operands[place]) : std::nullopt;
  }
};

/// The operands of a `loop`, in order. A state starts as its initial value, or as a number in every
/// item, and becomes its next value after each step. A yield is a number or a vector from each step.
struct Loop {
  std::vector<NodeId> states;
  std::vector<NodeId> initial;
  std::vector<NodeId> next;
  std::vector<NodeId> yields;
};

Loop parts_of(const Node& loop);

std::string_view name_of(Op op);
std::string_view name_of(Reduction reduction);
/// What a reduction of no items gives.
double identity_of(Reduction reduction);
/// The function that takes in one more item; not for `squared_deviations` or `argmin`.
Fn step_of(Reduction reduction);

}  // namespace tombola
