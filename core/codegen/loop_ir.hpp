// The loop IR: statements in nested blocks, over single values with one for each sample in flight.
// It has no arrays but those that it declares, and says nothing of how it is spelt in C++.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "core/backend/kernel.hpp"
#include "core/ir/program.hpp"

namespace tombola::loops {

/// How a value is held.
enum class Rep {
  f32,
  f64,
  boolean,
  /// An index that is the same in all lanes, and one that may differ.
  counter,
  index,
  /// A whole number of so many bits in each lane, as the cell of an arrangement.
  cell8,
  cell16,
  cell32,
  /// Anything else that a kernel header takes or gives, such as a pointer or an accumulator.
  other,
};

struct Block;
struct Expression;
/// Equal expressions are one object, so they can be compared by address.
using Expr = const Expression*;

/// A function or a class of a kernel header or a plugin, with its template's arguments.
struct Symbol {
  std::string name;
  std::vector<std::string> parameters = {};

  auto operator<=>(const Symbol&) const = default;
};

struct Expression {
  enum class Kind {
    /// `number`, in this representation.
    literal,
    /// Something declared by a statement, or by the frame of every kernel, with the symbol's name.
    variable,
    /// The kernel's arguments: its numbers from place `number` on, table `number`, and state `number`.
    numbers,
    table,
    state,
    /// (x): x in this representation.
    convert,
    /// (a, b): the operator that the symbol names, on counters, indices, masks or pointers.
    arithmetic,
    /// (array, index): an item of an array or of a table.
    element,
    /// (x...): the IR's `function`.
    apply,
    /// (x...): a call of the symbol; or (object, x...), of that method; or (object), that member.
    call,
    method,
    member,
    /// (parameters..., body): a function for a kernel header to call.
    closure,
  };

  Kind kind;
  Rep rep;
  Symbol symbol;
  std::vector<Expr> operands;
  double number = 0;
  const Function* function = nullptr;

  /// The outermost block, and the first stage of it, in which all that it reads is known.
  Block* block = nullptr;
  int stage = 0;
};

struct Statement {
  enum class Kind {
    /// These declare `target`: as `value`, never to change; as `value`, to be assigned to later;
    /// as `size` items; and as an object of class `type`, made from `arguments`.
    let,
    variable,
    array,
    object,
    /// `target` becomes `value`.
    assign,
    /// `value` is computed for its effect.
    effect,
    /// The loop that this stands in ends if `value` holds.
    exit,
    /// Once in `size` groups of its loop's passes, the kernel gives up if the host has asked it to.
    halt,
    /// `body` is run.
    nested,
  };

  Kind kind;
  Expr target = nullptr;
  Expr value = nullptr;
  Symbol type;
  std::vector<Expr> arguments;
  i64 size = 0;
  /// For an array that is not on the stack, its place in each lane's scratch memory.
  std::optional<u64> scratch_offset;
  Block* body = nullptr;
  /// Roughly, in additions.
  double cost = 0;
};

/// A row of stages, each of some statements and then some nested blocks. What a loop computes is
/// ready in the next stage, so loops of one length in one stage can be, and are, the same loop.
struct Block {
  enum class Kind {
    plain,
    /// `counter` takes `trips` values. The threads that share a sample divide a `divided` loop.
    loop,
    /// `counter` takes each lane's number.
    each_lane,
    /// It runs if `condition` holds, which is seldom.
    branch,
    /// It runs again and again while `condition` holds.
    repeat,
  };
  struct Stage {
    std::vector<Statement> statements;
    std::vector<Block*> blocks;
  };

  Kind kind = Kind::plain;
  Expr counter = nullptr;
  i64 trips = 1;
  bool divided = false;
  /// A loop takes its passes in groups of this many, which share a block of random bits.
  i64 period = 1;
  /// If set, a loop takes only the passes of this pool's present round.
  Expr window = nullptr;
  Expr condition = nullptr;

  Block* parent = nullptr;
  int depth = 0;
  /// Its stage in its parent.
  int stage = 0;
  /// How often it runs for one sample.
  double runs = 1;

  std::map<int, Stage> stages;
  /// For the end of each pass through it, and for just after the last.
  std::vector<Statement> ending;
  std::vector<Statement> following;
  /// For a loop: whether something needs every pass, and if not, the conditions that together end it.
  bool needs_every_pass = false;
  std::vector<Expr> settled;

  /// All its own statements in order, each nested block as one.
  std::vector<Statement> statements() const;
  /// Of one pass through it.
  double cost() const;
  /// The stage after the last one that uses the variable.
  int stage_after(Expr variable) const;
};

/// Which samples the lanes of a block take; see core/kernel/fold.hpp.
enum class Order { side_by_side, in_runs, shared };

/// A whole kernel: what is done before a block of samples, for each step of it, and after it.
struct LoopProgram {
  Block* before;
  Block* step;
  Block* after;
  /// On a GPU, what is done before the kernel's work, and once that is over.
  Block* stage;
  Block* spill;
  Order order = Order::side_by_side;
  u64 cpu_steps = 1;
  u64 gpu_steps = 1;
  std::set<std::string> headers;
  /// The namespaces of the states among the arguments.
  std::vector<std::string> state_scopes;
  u64 stack_bytes = 0;
  bool has_pool = false;
  /// All but its source.
  Kernel kernel;

  std::deque<Expression> expressions;
  std::deque<Block> blocks;
};

}  // namespace tombola::loops
