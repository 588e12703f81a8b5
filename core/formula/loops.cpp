// `each`: loops whose items may read earlier ones.
#include <algorithm>
#include <cmath>

#include "core/formula/arguments.hpp"
#include "core/formula/lowering.hpp"

namespace tombola {

std::vector<Term> Lowering::lower_loop(const std::vector<LoopEntry>& entries) {
  i64 steps = 0;
  for (const LoopEntry& entry : entries) {
    const Arguments arguments(*entry.call, "t, n, formula");
    const auto is_named = [](const Formula& part) { return !part.keyword.empty(); };
    if (arguments["t"].kind != Formula::Kind::name ||
        std::ranges::any_of(entry.call->parts, is_named)) {
      fail(entry.call->position,
           "each takes a counter's name, a length and a formula, as in "
           "each(t, 10, t^2)");
    }
    const i64 own = whole_number(arguments["n"], "the length of each", 1, most_items);
    if (steps != 0 && own != steps) {
      fail(arguments["n"].position,
           "'{}' and '{}' read each other, so they must have the same "
           "length, not {} and {}",
           entries[0].name, entry.name, steps, own);
    }
    steps = own;
  }

  const int id = graph_->new_loop();
  Loop& loop = loops_.emplace_back(
      Loop{.id = id,
           .counter = graph_->add({.op = Op::step, .loop = id, .wide = true, .bound = steps}),
           .entries = entries,
           .items = std::vector<std::optional<Term>>(entries.size()),
           .begun = std::vector<bool>(entries.size()),
           .bindings = bindings_,
           .open_loops = open_loops_});
  loop.open_loops.push_back(id);
  const Shape all = Shape::vector(steps);
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const Node history{
        .op = Op::history, .shape = all, .detail = static_cast<i64>(k), .loop = id, .wide = true};
    if (!entries[k].name.empty()) loop.bindings[entries[k].name] = {graph_->add(history)};
  }

  std::vector<Term> terms;
  std::vector<NodeId> items;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    terms.push_back(loop_item(loop, k));
    items.push_back(terms.back().node);
  }
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const Node& item = node(terms[k]);
    terms[k] = terms[k].with(graph_->add({.op = Op::each,
                                          .arguments = items,
                                          .shape = all,
                                          .detail = static_cast<i64>(k),
                                          .loop = id,
                                          .truth = item.truth,
                                          .wide = item.wide}));
  }
  loops_.pop_back();
  return terms;
}

Term Lowering::loop_item(Loop& loop, std::size_t entry) {
  if (const std::optional<Term>& item = loop.items[entry]) return *item;
  if (loop.begun[entry]) return {graph_->literal(NAN)};
  loop.begun[entry] = true;
  const Formula& call = *loop.entries[entry].call;
  Bindings outer = std::exchange(bindings_, loop.bindings);
  bindings_[call.parts[0].text] = {loop.counter};
  std::vector<int> outer_loops = std::exchange(open_loops_, loop.open_loops);
  Term item = array(call.parts[2]);
  open_loops_ = std::move(outer_loops);
  bindings_ = std::move(outer);
  if (shape(item).rank != 0) {
    fail(call.parts[2].position,
         "the formula of each must give a single value, but this is {}; "
         "index it, as in x[{}]",
         shape(item).described(), call.parts[0].text);
  }
  loop.items[entry] = item;
  return item;
}

/// S[t] and S[t - k] need no array, so a recurrence that reads only those stays in registers.
std::optional<Term> Lowering::earlier_item(const Node& history, NodeId index) {
  Loop& loop = *std::ranges::find(loops_, history.loop, &Loop::id);
  if (index == loop.counter) return loop_item(loop, history.detail);
  const Node& difference = (*graph_)[index];
  if (!difference.is_map("-") || difference.arguments[0] != loop.counter) return std::nullopt;
  const Node& back = (*graph_)[difference.arguments[1]];
  if (!back.literal || back.shape.rank != 0) return std::nullopt;
  constexpr double furthest = 16;
  const double distance = back.value->items[0];
  if (!(distance >= 1 && distance <= furthest && distance == std::floor(distance)))
    return std::nullopt;
  return Term{graph_->add({.op = Op::lag,
                           .detail = history.detail,
                           .loop = loop.id,
                           .distance = std::lround(distance),
                           .wide = true})};
}

}  // namespace tombola
