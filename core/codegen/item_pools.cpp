// Loops whose samples are packed together as others stop; core/kernel/pool.hpp says how. Filling the
// pool and running it come before the rest of a step, and each has items of its own.
#include <algorithm>

#include "core/codegen/items.hpp"
#include "core/kernel/pool.hpp"

namespace tombola::loops {

i64 Items::pool_slot(const Loop& parts, std::size_t state) const {
  i64 slot = 0;
  for (std::size_t k = 0; k < state; ++k) slot += graph_[parts.states[k]].shape.size();
  return slot;
}

void Items::fill_pool(const Loop& parts, Expr pool) {
  for (std::size_t k = 0; k < parts.states.size(); ++k) {
    const Shape shape = graph_[parts.states[k]].shape;
    const auto [place, site] =
        loop_over(shape, {&build_.root(), schedule_.stage_of(parts.initial[k])});
    const Expr slot = build_.arithmetic("+", flat(place, shape), build_.count(pool_slot(parts, k)));
    const Expr value = build_.as(operand(parts.initial[k], shape, place), Rep::f64);
    Builder::add(site, Builder::effect(build_.method(pool, "fill", {slot, value}), 1));
  }
  const Expr flag = item(parts.initial[0], origin(), Rep::f64);
  build_.root().ending.push_back(Builder::effect(build_.method(pool, "keep", {flag}), 8));
}

i64 Items::run_pool(NodeId loop, Expr pool) {
  const Loop parts = parts_of(graph_[loop]);
  Block& steps =
      build_.stopping_loop({&build_.root(), schedule_.stage_of(loop)}, graph_[loop].shape.rows);
  steps.window = pool;
  const LoopRun& run = run_loop(loop, steps, pool);
  std::vector<Statement>& ending = build_.root().ending;
  for (std::size_t k = 0; k < parts.states.size(); ++k) {
    const Node& state = graph_[parts.states[k]];
    const Expr variable = run.variables.at(state.slot);
    for (i64 i = 0; i < state.shape.size() && parts.next[k] != parts.states[k]; ++i) {
      const Expr value = state.shape.rank == 0 ? build_.as(variable, Rep::f64)
                                               : build_.element(variable, build_.count(i));
      ending.push_back(Builder::effect(
          build_.method(pool, "store", {build_.count(pool_slot(parts, k) + i), value}), 8));
    }
    if (k == 0) ending.push_back(Builder::effect(build_.method(pool, "keep", {variable}), 8));
  }
  return steps.period;
}

Expr Items::pool_of(NodeId loop) {
  if (!graph_[loop].compacts || schedule_.shares_samples) return nullptr;
  const auto [found, added] = common_.pools.try_emplace(loop, nullptr);
  if (!added) return found->second;
  const Loop parts = parts_of(graph_[loop]);
  // Quasi-random points can be had only in order.
  const auto is_sampled = [&](NodeId id) {
    return graph_[id].op == Op::coordinates && graph_[id].stream == 0;
  };
  if (!program_->has_paired_coordinates() &&
      std::ranges::any_of(graph_.reachable(parts.next), is_sampled))
    return nullptr;

  LoopProgram& kernel = build_.program();
  kernel.headers.insert("core/kernel/pool.hpp");
  kernel.has_pool = true;
  const i64 slots = pool_slot(parts, parts.states.size());
  const Expr offset = build_.count(static_cast<i64>(kernel.kernel.scratch_bytes));
  kernel.kernel.scratch_bytes += (slots + 1) * sizeof(double) * most_pooled;
  const Expr pool =
      build_.object("pool", {}, {build_.named("block"), offset}, {kernel.before, 0}, 0);
  const std::size_t declaration = kernel.before->stages[0].statements.size() - 1;

  const std::vector<Block*> branches = std::exchange(build_.branches, {});
  const auto write_part = [&](Expr condition, const std::string& visit,
                              const std::function<void(Items&)>& write) {
    Block& block = build_.inline_block(Block::Kind::repeat, *kernel.step, condition);
    Builder::add({&block, -2}, {.kind = Statement::Kind::variable,
                                .target = build_.named("visit"),
                                .value = build_.method(pool, visit)});
    Block* const outer = build_.exchange_root(&block);
    Items own(*program_, schedule_, build_, common_);
    write(own);
    own.declare_point();
    build_.exchange_root(outer);
    Builder::add({kernel.step, -2}, Builder::nested(block));
  };
  write_part(build_.method(pool, "is_filling", {build_.named("visit")}), "visit_to_fill",
             [&](Items& own) { own.fill_pool(parts, pool); });
  write_part(build_.method(pool, "next_group"), "visit_of_group", [&](Items& own) {
    const i64 period = own.run_pool(loop, pool);
    kernel.before->stages[0].statements[declaration].type =
        symbol("Pool", "Walk", slots, graph_[loop].shape.rows, period);
  });
  build_.branches = branches;
  return found->second = pool;
}

}  // namespace tombola::loops
