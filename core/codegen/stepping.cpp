#include "core/codegen/stepping.hpp"

namespace tombola::loops {

Stepping::Stepping(const Graph& graph, Items& items, Builder& builder) : build_(builder) {
  const Site before{build_.program().before, 0};
  const Expr lane = build_.named("lane", Rep::counter);
  Block& lanes = build_.inline_block(Block::Kind::each_lane, *before.block);
  const Expr rest = build_.variable(
      "rank", build_.method(build_.named("walk"), "first_case", {build_.named("block"), lane}),
      {&lanes, 0}, 0);
  for (auto one = graph.arrangements.rbegin(); one != graph.arrangements.rend(); ++one) {
    const Arrangement& arrangement = one->second;
    const Expr table = build_.new_table({from_bits(static_cast<u64>(arrangement.setup.cases))});
    const Expr ranks = build_.object("ranks", {"LaneRanks"}, {}, before, 0);
    const Digit& digit =
        digits_.emplace_back(Digit{&arrangement, items.declare_cells(arrangement, before),
                                   build_.call({"bits_of"}, {build_.call({"first_of"}, {table})}),
                                   build_.element(ranks, lane)});
    Builder::add({&lanes, 0},
                 Builder::assign(digit.rank, build_.arithmetic("%", rest, digit.cases)));
    Builder::add({&lanes, 0}, Builder::assign(rest, build_.arithmetic("/", rest, digit.cases)));
    Builder::add({&lanes, 0},
                 Builder::effect(call(digit, "unrank", {digit.rank, lane_items(digit)})));
  }
  Builder::add(before, Builder::nested(lanes));
}

Expr Stepping::call(const Digit& digit, const std::string& function, std::vector<Expr> operands) {
  return build_.call_plugin(*digit.arrangement, digit.arrangement->implementation + "::" + function,
                            std::move(operands));
}

Expr Stepping::lane_items(const Digit& digit) {
  return build_.call({"Items"}, {build_.lane_start(digit.cells)});
}

void Stepping::carry(std::size_t k, Block& block, Expr moved) {
  if (k == digits_.size()) return;
  const Digit& digit = digits_[k];
  const Setup& setup = digit.arrangement->setup;
  const Expr zero = build_.count(0);
  if (!digit.arrangement->has_next) {
    Builder::add(
        {&block, 0},
        Builder::assign(digit.rank,
                        build_.arithmetic("%", build_.arithmetic("+", digit.rank, build_.count(1)),
                                          digit.cases),
                        0));
    Builder::add({&block, 0},
                 Builder::effect(call(digit, "unrank", {digit.rank, lane_items(digit)})));
    moved = build_.arithmetic("!=", digit.rank, zero);
  } else if (!setup.fast.steps_lanes) {
    moved = call(digit, "next", {lane_items(digit)});
  } else if (moved == nullptr) {
    const Expr copy = build_.named("copy");
    moved = build_.call(symbol("step_lane", setup.size),
                        {digit.cells, build_.named("lane", Rep::counter),
                         build_.closure({copy}, call(digit, "next", {copy}))});
  }
  Block& wrapped = build_.inline_block(Block::Kind::branch, block, build_.call({"!"}, {moved}));
  if (digit.arrangement->has_next)
    Builder::add({&wrapped, 0}, Builder::effect(call(digit, "unrank", {zero, lane_items(digit)})));
  carry(k + 1, wrapped, nullptr);
  Builder::add({&block, 0}, Builder::nested(wrapped));
}

void Stepping::write_step() {
  if (digits_.empty()) return;
  Block& root = build_.root();
  Block& step = build_.inline_block(Block::Kind::plain, root);
  Block& lanes = build_.inline_block(Block::Kind::each_lane, step);
  const Digit& fastest = digits_[0];
  if (fastest.arrangement->has_next && fastest.arrangement->setup.fast.steps_lanes) {
    // All lanes step at once, and only those that had no next case go on one at a time.
    const Expr moved =
        build_.variable("moved", call(fastest, "next", {fastest.cells}), {&step, 0}, 0);
    Block& some = build_.inline_block(Block::Kind::branch, step,
                                      build_.call({"!"}, {build_.call({"all"}, {moved})}));
    carry(0, lanes, build_.in_lane(moved));
    Builder::add({&some, 0}, Builder::nested(lanes));
    Builder::add({&step, 0}, Builder::nested(some));
  } else {
    carry(0, lanes, nullptr);
    Builder::add({&step, 0}, Builder::nested(lanes));
  }
  // The step comes as soon as the case has been read, so that a processor can work out where its
  // branches lead while it is still busy with that case.
  int stage = 0;
  for (const Digit& digit : digits_) stage = std::max(stage, root.stage_after(digit.cells));
  std::vector<Statement>& statements = root.stages[stage].statements;
  statements.insert(statements.begin(), Builder::nested(step));
}

}  // namespace tombola::loops
