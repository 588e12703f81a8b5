// Builds the loop IR. Each value is put in the outermost block and the earliest stage that it can be.
#pragma once

#include <fmt/core.h>

#include "core/codegen/loop_ir.hpp"

namespace tombola::loops {

template <class... T> Symbol symbol(std::string name, const T&... parameters) {
  return {std::move(name), {fmt::format("{}", parameters)...}};
}

/// A block and a stage of it, where a statement may go.
struct Site {
  Block* block;
  int stage;
};

class Builder {
 public:
  explicit Builder(const Graph& graph);

  LoopProgram& program() { return *program_; }
  std::unique_ptr<LoopProgram> finish();
  /// The block in which a sample's work starts: the step, unless a pool's block has taken its place.
  Block& root() const { return *root_; }
  Block* exchange_root(Block* root) { return std::exchange(root_, root); }

  // Expressions.
  Expr literal(double x, Rep rep = Rep::f64);
  Expr count(i64 n) { return literal(static_cast<double>(n), Rep::counter); }
  /// A name that every kernel has, such as `visit`; or a member of `block`.
  Expr named(const std::string& name, Rep rep = Rep::other);
  Expr of_block(const std::string& name) { return member(named("block"), name); }
  Expr as(Expr x, Rep rep);
  Expr arithmetic(const std::string& op, Expr a, Expr b);
  Expr element(Expr array, Expr index);
  Expr element(Expr array, Expr index, Rep rep);
  Expr apply(const Function& function, Rep rep, std::vector<Expr> operands);
  Expr call(Symbol symbol, std::vector<Expr> operands, Rep rep = Rep::other);
  Expr method(Expr object, const std::string& name, std::vector<Expr> operands = {},
              Rep rep = Rep::other);
  Expr member(Expr object, const std::string& name, Rep rep = Rep::other);
  Expr closure(std::vector<Expr> parameters, Expr body);
  /// One lane's value, and one lane's view of an array.
  Expr in_lane(Expr x) { return call({"lane_of"}, {x, named("lane", Rep::counter)}); }
  Expr lane_start(Expr array) { return call({"lane_start"}, {array, named("lane", Rep::counter)}); }

  /// Something for a value to come after: it is not placed before this site.
  Expr after(Site site) { return fresh("site", Rep::other, *site.block, site.stage); }

  // The kernel's arguments.
  /// A constant's items. `numbers` suits reads at one index for all lanes: small arrays go inside
  /// the struct, which is a GPU's constant memory. An aligned table starts on a cache line.
  Expr numbers(NodeId id);
  Expr table(NodeId id, bool aligned = false);
  /// A table that lanes read at random, so many items at a time. A GPU copies the first few small ones to shared memory.
  Expr staged_table(const SharedValue& value, i64 columns);
  /// Where so many words of a GPU's shared memory start.
  u64 reserve_shared(u64 words);
  /// A table that may be filled later, by its expression's `number`.
  Expr new_table(std::vector<double> items = {});
  Expr state(const Prepared& plugin);
  /// A call of a sampler's or an arrangement's function, which takes its state first, or else its
  /// parameters last.
  Expr call_plugin(const Prepared& plugin, const std::string& function, std::vector<Expr> operands);

  // Statements.
  /// Names a value, inside any branch that is being written.
  Expr let(Expr value, double cost, const std::vector<Expr>& after = {});
  /// The same for a read of random bits. One that needs only a loop's counter comes first in the pass,
  /// so that the blocks of Philox of several inputs are computed side by side.
  Expr let_first(Expr value, Expr index, double cost);
  /// These declare something at a site. What reads it may do so from stage `ready`.
  Expr variable(std::string_view stem, Expr value, Site site, int ready);
  Expr array(std::string_view stem, Rep rep, i64 size, Site site, int ready);
  Expr object(std::string_view stem, Symbol type, std::vector<Expr> arguments, Site site,
              int ready);
  static void add(Site site, Statement statement);
  static Statement effect(Expr call, double cost = 0);
  static Statement assign(Expr target, Expr value, double cost = 1);

  // Blocks.
  /// The loop of this length at this site, which is made if there is none.
  Block& loop(Site site, i64 trips, bool divided = false);
  /// The same for a loop that mostly stops long before its last pass.
  Block& stopping_loop(Site site, i64 trips);
  Block& branch(Site site, Expr condition);
  /// A new block for the caller to place as a statement, as `nested` makes one.
  Block& inline_block(Block::Kind kind, Block& parent, Expr condition = nullptr);
  static Statement nested(Block& block) {
    return {.kind = Statement::Kind::nested, .body = &block};
  }

  /// The branches being written, innermost last. Nothing new may be placed outside them.
  std::vector<Block*> branches;
  /// The innermost of those and of the operands' blocks.
  Block& block_for(const std::vector<Expr>& operands) const;

 private:
  Expr shared(Expression expression);
  Expr fresh(std::string_view stem, Rep rep, Block& block, int stage);
  /// Lets long loops give up when the host asks. Returns the most that a pass of `block` can cost.
  double add_halts(Block& block);
  Block& new_block(Block::Kind kind, Block* parent, int stage, double passes);

  const Graph* graph_;
  std::unique_ptr<LoopProgram> program_;
  Block* root_ = nullptr;
  using Key = std::tuple<Expression::Kind, Rep, Symbol, std::vector<Expr>, u64, const Function*>;
  std::map<Key, Expr> known_;
  std::map<NodeId, Expr> numbers_;
  std::map<NodeId, Expr> tables_;
  std::map<std::pair<SharedValue, i64>, Expr> staged_;
  u64 staged_words_ = 0;
  int names_ = 0;
};

}  // namespace tombola::loops
