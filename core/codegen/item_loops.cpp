// Items that come from a loop: reductions, products, running totals and the IR's own loops.
#include <algorithm>

#include "core/codegen/items.hpp"

namespace tombola::loops {
namespace {

/// A loop this long is worth dividing among the threads of a warp.
constexpr i64 long_loop = 1 << 15;

/// Whether a loop at any stage can use the index.
bool is_plain(Expr index) { return index->rep == Rep::counter && index->stage == 0; }

/// Its class in core/kernel/reductions.hpp.
Symbol class_of(const Node& node) {
  constexpr std::array names{"Sum", "Product", "Minimum",           "Maximum",
                             "Any", "All",     "SquaredDeviations", "ArgMin"};
  const bool is_extreme = node.reduction == Reduction::minimum ||
                          node.reduction == Reduction::maximum ||
                          node.reduction == Reduction::argmin;
  return {fmt::format("reductions::{}{}", is_extreme && !node.range.may_be_nan ? "Plain" : "",
                      names[static_cast<int>(node.reduction)])};
}

}  // namespace

std::pair<Place, Site> Items::loop_over(Shape shape, Site site) {
  Place place = origin();
  const auto open = [&](i64 trips) {
    site.block = &build_.loop(site, trips);
    site.block->needs_every_pass = true;
    return site.block->counter;
  };
  // Columns outermost, since running totals and sorts work down them.
  if (shape.rank == 2) place.j = open(shape.columns);
  if (shape.rank > 0) place.i = open(shape.rows);
  return {place, site};
}

Block& Items::reduction_loop(Site site, i64 trips) {
  const bool is_long = site.block == &build_.root() && trips >= long_loop;
  usage_.has_long_loop = usage_.has_long_loop || is_long;
  return build_.loop(site, trips, is_long && schedule_.shares_samples);
}

Expr Items::reduce_item(const Node& node, const Place& place) {
  if (!is_plain(place.i)) return nullptr;
  const Site site{&block_for(node, {place.i}), schedule_.stage_of_operands(node)};
  const i64 trips = graph_[node.operands[0]].shape.rows;
  // A one-pass variance measures from its first item, and argmin counts from it, so threads cannot
  // join theirs.
  Block& loop = node.is(Reduction::squared_deviations) || node.is(Reduction::argmin)
                    ? build_.loop(site, trips)
                    : reduction_loop(site, trips);
  const Expr total = build_.object("total", class_of(node), {}, site, site.stage + 1);
  const Rep rep = node.is_boolean() ? Rep::boolean : Rep::f64;
  std::vector<Expr> operands{item(node.operands[0], {loop.counter, place.i}, rep)};
  if (node.mask())
    operands.push_back(item(*node.mask(), {loop.counter, build_.count(0)}, Rep::boolean));
  Builder::add({&loop, site.stage},
               Builder::effect(build_.method(total, "add", operands),
                               node.is(Reduction::squared_deviations) ? 5 : 2));
  if (node.stops_early && node.is_boolean())
    loop.settled.push_back(build_.method(total, "settled"));
  if (node.stops_early && !node.is_boolean()) {
    const Expr ended = build_.variable("ended", build_.call({"Mask"}, {build_.count(0)}), site, 0);
    loop.ending.push_back(
        Builder::assign(ended, build_.call({"!"}, {build_.member(operands[1], "holds")})));
    loop.settled.push_back(ended);
  }
  loop.needs_every_pass = loop.needs_every_pass || !node.stops_early || loop.divided;
  if (loop.divided) loop.following.push_back(Builder::effect(build_.method(total, "join_threads")));
  return build_.let(build_.method(total, "result", {}, rep), 0);
}

Expr Items::product_item(const Node& node, const Place& place) {
  if (!is_plain(place.i) || !is_plain(place.j) || is_linear_map(node)) return nullptr;
  const Shape left = graph_[node.operands[0]].shape;
  const Shape right = graph_[node.operands[1]].shape;
  const Site site{&block_for(node, {place.i, place.j}), schedule_.stage_of_operands(node)};
  Block& loop = reduction_loop(site, right.rows);
  loop.needs_every_pass = true;
  const Expr total = build_.object("total", {"reductions::DotProduct"}, {}, site, site.stage + 1);

  const Expr k = loop.counter;
  const Expr zero = build_.count(0);
  const Expr column = right.rank == 1 ? zero : (left.rank == 2 ? place.j : place.i);
  std::vector operands{
      item(node.operands[0], left.rank == 2 ? Place{place.i, k} : Place{k, zero}, Rep::f64),
      item(node.operands[1], {k, column}, Rep::f64)};
  if (node.op == Op::triangular_product) operands.push_back(build_.arithmetic(">=", k, place.i));
  Builder::add({&loop, site.stage}, Builder::effect(build_.method(total, "add", operands), 2));
  if (loop.divided) loop.following.push_back(Builder::effect(build_.method(total, "join_threads")));
  return build_.let(build_.method(total, "result", {}, Rep::f64), 0);
}

/// Whether the node's items are asked for in order, each once, by a loop of their own length.
bool Items::is_in_step(const Node& node, const Place& place) const {
  const Block& loop = *place.i->block;
  return is_plain(place.j) && loop.kind == Block::Kind::loop && loop.counter == place.i &&
         loop.trips == node.shape.rows && !loop.divided && loop.window == nullptr &&
         block_for(node, {place.j}).depth < loop.depth;
}

Expr Items::scan_item(const Node& node, const Place& place) {
  if (!is_in_step(node, place)) return nullptr;
  Block& loop = *place.i->block;
  const Expr term = item(node.operands[0], place, Rep::f64);
  const Expr total = build_.object("running", class_of(node), {}, {loop.parent, loop.stage}, 0);
  Builder::add({&loop, term->stage}, Builder::effect(build_.method(total, "add", {term}), 1));
  return build_.let(build_.method(total, "result", {}, Rep::f64), 0, {place.i, term});
}

void Items::start_state(const Node& state, Rep rep, NodeId initial, Block& loop, LoopRun& run) {
  const Site before{loop.parent, loop.stage};
  const bool starts_whole = graph_[initial].shape.rank > 0;
  const Expr first = starts_whole ? whole(initial) : item(initial, origin(), Rep::f64);
  if (state.shape.rank == 0) {
    run.variables[state.slot] = build_.variable("state", build_.as(first, rep), before, 0);
    return;
  }
  const Expr array = run.variables[state.slot] =
      build_.array("state", Rep::f64, state.shape.size(), before, 0);
  const Symbol setting = symbol(starts_whole ? "copy_items" : "fill_items", state.shape.size());
  Builder::add(before, Builder::effect(build_.call(setting, {array, first}),
                                       static_cast<double>(state.shape.size())));
}

Statement Items::step_state(NodeId state, NodeId next, Expr variable) {
  const Node& node = graph_[next];
  if (node.shape.rank == 0)
    return Builder::assign(variable, item(next, origin(), variable->rep), 0);
  if (graph_.updates_in_place(state, next) && node.shape.size() > most_picked) {
    return Builder::effect(build_.call({"set_item"}, {variable, index(node.operands[1], origin()),
                                                      item(node.operands[2], origin(), Rep::f64)}),
                           1);
  }
  return Builder::effect(
      build_.call(symbol("copy_items", node.shape.size()), {variable, whole(next)}),
      static_cast<double>(node.shape.size()));
}

const Items::LoopRun& Items::run_loop(NodeId id, Block& block, Expr pool) {
  const auto [found, added] = runs_.try_emplace(key_of(id, block.counter, nullptr));
  LoopRun& run = found->second;
  if (!added) return run;
  const Node& loop = graph_[id];
  const Loop parts = parts_of(loop);
  const Site before{block.parent, block.stage};
  run.counter = block.counter;
  usage_.steps[loop.region] += block.runs / block_for(loop).runs;
  for (std::size_t k = 0; k < parts.states.size(); ++k) {
    const Node& state = graph_[parts.states[k]];
    const auto load = [&](i64 i) {
      return build_.method(pool, "load", {build_.count(pool_slot(parts, k) + i)}, Rep::f64);
    };
    const Rep rep = graph_[parts.next[k]].element == Element::f32 ? Rep::f32 : Rep::f64;
    Expr& variable = run.variables[state.slot];
    if (pool == nullptr) {
      start_state(state, rep, parts.initial[k], block, run);
    } else if (state.shape.rank == 0) {
      variable = build_.variable("state", build_.as(load(0), rep), before, 0);
    } else {
      variable = build_.array("state", Rep::f64, state.shape.size(), before, 0);
      for (i64 i = 0; i < state.shape.size(); ++i)
        Builder::add(before, Builder::assign(build_.element(variable, build_.count(i)), load(i)));
    }
    if (state.shape.rank == 0) run.states[state.slot] = build_.let(variable, 0, {run.counter});
  }

  const LoopRun* const outer = std::exchange(running_[loop.region], &run);
  // Every read of a state has its own name, so the states can change in any order at the end.
  for (std::size_t k = 0; k < parts.states.size(); ++k) {
    if (parts.next[k] == parts.states[k]) continue;
    const Expr variable = run.variables[graph_[parts.states[k]].slot];
    Statement change = step_state(parts.states[k], parts.next[k], variable);
    block.ending.push_back(std::move(change));
  }
  running_[loop.region] = outer;
  if (loop.stops_early) {
    const Expr flag = run.variables[graph_[parts.states[0]].slot];
    block.settled.push_back(build_.arithmetic("!=", flag, build_.literal(1)));
  }
  return run;
}

Expr Items::item_in_loop(NodeId loop, Block& block, const std::function<Expr()>& make) {
  const LoopRun* const run = &run_loop(loop, block);
  const LoopRun* const outer = std::exchange(running_[graph_[loop].region], run);
  const Expr value = make();
  running_[graph_[loop].region] = outer;
  return value;
}

Expr Items::path_item(const Node& node, const Place& place) {
  if (node.shape.rank == 2 || !is_in_step(node, place)) return nullptr;
  const NodeId yield = parts_of(graph_[node.operands[0]]).yields[node.slot];
  Block& loop = *place.i->block;
  // The loop is run outside any branch that only its reader stands in.
  std::vector<Block*> branches = build_.branches;
  std::erase_if(build_.branches, [&](const Block* one) { return one->depth > loop.depth; });
  const Expr value = item_in_loop(node.operands[0], loop, [&] { return item(yield, origin()); });
  build_.branches = std::move(branches);
  return build_.let(value, 0, {place.i});
}

Expr Items::final_item(const Node& node, const Place& place) {
  const Node& loop = graph_[node.operands[0]];
  const Expr at = flat(place, node.shape);
  if (const Expr pool = pool_of(node.operands[0])) {
    if (at->rep == Rep::index) return nullptr;
    const Expr slot =
        build_.arithmetic("+", at, build_.count(pool_slot(parts_of(loop), node.slot)));
    return build_.let(build_.method(pool, "result", {build_.named("visit"), slot}, Rep::f64), 1);
  }
  const Site site{&block_for(node), schedule_.stage_of_operands(node)};
  Block& block = loop.stops_early ? build_.stopping_loop(site, loop.shape.rows)
                                  : build_.loop(site, loop.shape.rows);
  block.needs_every_pass = block.needs_every_pass || !loop.stops_early;
  const Expr variable =
      run_loop(node.operands[0], block).variables.at(graph_[loop.operands[node.slot]].slot);
  const Expr done = build_.after({site.block, site.stage + 1});
  return node.shape.rank == 0 ? build_.let(variable, 0, {done})
                              : read(variable, at, node.shape.size(), {done});
}

}  // namespace tombola::loops
