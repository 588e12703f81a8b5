// `each` as a loop of the IR. The earlier items that it reads are the states that the loop carries.
#include <algorithm>
#include <cmath>

#include "core/lower/lowering.hpp"
#include "core/syntax/arguments.hpp"

namespace tombola {
namespace {

i64 length_of_loop(Lowering& lowering, const std::vector<LoopEntry>& entries) {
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
    const i64 own = lowering.whole_number(arguments["n"], "the length of each", 1, most_items);
    if (steps != 0 && own != steps) {
      fail(arguments["n"].position,
           "'{}' and '{}' read each other, so they must have the same "
           "length, not {} and {}",
           entries[0].name, entry.name, steps, own);
    }
    steps = own;
  }
  return steps;
}

}  // namespace

std::vector<Term> Lowering::lower_loop(const std::vector<LoopEntry>& entries) {
  Graph& graph = *graph_;
  const i64 steps = length_of_loop(*this, entries);
  const NodeId counter = graph.counter(steps);
  OpenLoop& loop = loops_[graph[counter].region] = {scope};
  loop.scope.counters.push_back(counter);
  for (const LoopEntry& entry : entries) {
    const NodeId history = graph.state(counter, loop.slots++, Shape::vector(steps));
    loop.entries.push_back({.call = entry.call, .history = history});
    if (!entry.name.empty()) loop.scope.bindings[entry.name] = {history};
  }

  std::vector<Term> terms;
  Loop parts;
  for (Recurrence& entry : loop.entries)
    parts.yields.push_back(terms.emplace_back(loop_item(loop, entry)).node);
  const auto carry = [&](NodeId state, NodeId next) {
    parts.states.push_back(state);
    parts.initial.push_back(graph.literal(NAN));
    parts.next.push_back(next);
  };
  const std::vector<NodeId> read = graph.reachable(parts.yields);
  for (std::size_t k = 0; k < terms.size(); ++k) {
    Recurrence& entry = loop.entries[k];
    const NodeId item = terms[k].node;
    if (std::ranges::binary_search(read, entry.history))
      carry(entry.history,
            graph.operation(Op::update, {entry.history, counter, item}, Shape::vector(steps)));
    // The last item is always carried, so that x[-1] can be the state that the loop ends with.
    carry(lag(loop, entry, 1), item);
    for (std::size_t back = 1; back < entry.lags.size(); ++back)
      carry(entry.lags[back], entry.lags[back - 1]);
  }
  const NodeId whole = graph.loop(counter, parts);
  for (std::size_t k = 0; k < terms.size(); ++k)
    terms[k] = terms[k].with(graph.path(whole, static_cast<int>(k)));
  loops_.erase(graph[counter].region);
  return terms;
}

Term Lowering::loop_item(OpenLoop& loop, Recurrence& entry) {
  if (entry.item) return *entry.item;
  if (std::exchange(entry.begun, true)) return {graph_->literal(NAN)};
  const Formula& call = *entry.call;
  Scope inside = loop.scope;
  inside.bindings[call.parts[0].text] = {inside.counters.back()};
  Term item = within(std::move(inside), [&] { return array(call.parts[2]); });
  if (shape(item).rank != 0) {
    fail(call.parts[2].position,
         "the formula of each must give a single value, but this is {}; "
         "index it, as in x[{}], or carry a vector in a loop with start and repeat",
         shape(item).described(), call.parts[0].text);
  }
  entry.item = item;
  return item;
}

NodeId Lowering::lag(OpenLoop& loop, Recurrence& entry, std::size_t distance) {
  while (entry.lags.size() < distance)
    entry.lags.push_back(graph_->state(loop.scope.counters.back(), loop.slots++, {}));
  return entry.lags[distance - 1];
}

/// S[t] and S[t - k] need no array, so a recurrence that reads only those stays in registers.
std::optional<Term> Lowering::earlier_item(const Node& history, NodeId index) {
  if (!loops_.contains(history.region)) return std::nullopt;
  OpenLoop& loop = loops_.at(history.region);
  Recurrence& entry = loop.entries[history.slot];
  if (index == loop.scope.counters.back()) return loop_item(loop, entry);
  const Node& difference = (*graph_)[index];
  if (!difference.is(Fn::subtract) || difference.operands[0] != loop.scope.counters.back())
    return std::nullopt;
  const Node& back = (*graph_)[difference.operands[1]];
  constexpr i64 furthest = 16;
  if (!back.literal || back.shape.rank != 0 || !back.indexes(furthest + 1) || back.range.low == 0)
    return std::nullopt;
  return Term{lag(loop, entry, std::lround(back.range.low))};
}

}  // namespace tombola
