// An entry with `rates`, by the Runge-Kutta pair of Dormand and Prince (1980). The states are joined
// into one vector, and steps end exactly at each of the times.
#include <algorithm>

#include "core/lower/entries.hpp"
#include "core/lower/fields.hpp"
#include "core/lower/solvers.hpp"

namespace tombola {
namespace {

constexpr std::string_view equation_method = R"yaml(
equation(y0, times, tolerance, reads_time):
  span: times[-1] - times[0]
  # A step this short is taken whatever its error, which lets a rate jump.
  shortest: 1e-13*span + 1e-15*max(abs(times))
  # A long step could pass over a change in a rate that comes with the clock.
  longest: where(reads_time, span/2000, span)
  course:
    start: {y: y0, k1: "f(times[0], y0)", peak: abs(y0), t: "times[0]", h: span/2000, spare: 1e5}
    steps: len(times)
    repeat:
      goal: times[step]
      leg:
        start: {y: y, k1: k1, peak: peak, t: t, h: h, spare: spare + 100}
        steps: 2^30
        while: holds(t < goal and spare > 0 and sum(abs(k1)) < inf)
        repeat:
          arrives: t + 1.01*h >= goal
          d: where(arrives, goal - t, h)
          k2: f(t + d*0.2, y + d*0.2*k1)
          k3: f(t + d*0.3, y + d*(3/40*k1 + 9/40*k2))
          k4: f(t + d*0.8, y + d*(44/45*k1 - 56/15*k2 + 32/9*k3))
          k5: f(t + d*(8/9), y + d*(19372/6561*k1 - 25360/2187*k2 + 64448/6561*k3 - 212/729*k4))
          k6: f(t + d, y + d*(9017/3168*k1 - 355/33*k2 + 46732/5247*k3 + 49/176*k4 - 5103/18656*k5))
          next: y + d*(35/384*k1 + 500/1113*k3 + 125/192*k4 - 2187/6784*k5 + 11/84*k6)
          k7: f(t + d, next)
          gap: 71/57600*k1 - 71/16695*k3 + 71/1920*k4 - 17253/339200*k5 + 22/525*k6 - 1/40*k7
          ratio: >
            d/tolerance*with_slopes(max(abs(gap)/(max(abs(y), abs(next), 1e-6*peak) + 1e-300)),
            max(abs(slope(gap)))/(max(max(abs(slope(y)), abs(slope(next)))) + 1e-300))
          error: where(is_nan(ratio), inf, ratio)
          taken: error <= 1 or d <= 1.01*shortest
          y: where(taken, next, y)
          k1: where(taken, k7, k1)
          peak: max(peak, abs(y))
          t: where(taken, where(arrives, goal, t + d), t)
          # The fifth root of the error, nearly: its power 3/16.
          root8: sqrt(sqrt(sqrt(clip(error, 1e-4, 1e4))))
          proposed: clip(d*0.9/(root8*sqrt(root8)), shortest, longest)
          h: where(taken and arrives, max(h, proposed), proposed)
          spare: spare - 1
          y: moves_as(y, y*where(spare > 0, 1, 0/0))
      y: leg.y
      k1: leg.k1
      peak: leg.peak
      t: leg.t
      h: leg.h
      spare: leg.spare
  is_short: not holds(course.t >= times[-1] and sum(abs(course.y)) < inf)
  return:
    value: course.path.y
    stiff: is_short and holds(course.spare <= 0)
    endless: is_short and not holds(course.spare <= 0)
)yaml";

/// The items of all the terms, one after another.
Term joined_items(Lowering& lowering, const std::vector<Term>& terms) {
  Graph& graph = lowering.graph();
  if (terms.size() == 1) return {graph.flatten(terms[0].node)};
  const auto is_number = [&](const Term& term) { return lowering.shape(term).rank == 0; };
  std::vector<NodeId> nodes;
  Bindings parts;
  std::vector<std::string> names;
  for (const Term& term : terms) {
    nodes.push_back(term.node);
    parts[names.emplace_back(fmt::format("part{}", names.size()))] = {graph.flatten(term.node)};
  }
  if (std::ranges::all_of(terms, is_number)) return {graph.stack(nodes)};
  return lowering.lower_manifest(fmt::format("concat({})", joined(names)), parts, {});
}

Term times_of(Lowering& lowering, const Formula& formula) {
  lowering.numbers(formula);
  Term times = lowering.constant(formula, "times");
  const Node& node = lowering.node(times);
  if (node.shape.rank != 1 || node.shape.rows < 2 || !node.range.is_finite() ||
      std::ranges::adjacent_find(node.value->items, std::greater_equal()) !=
          node.value->items.end())
    fail(formula.position,
         "times must be a vector that ascends from the start, such as 0..100 or [0, 10]");
  const auto labels = std::make_shared<std::vector<std::string>>();
  for (const double time : node.value->items) labels->push_back(number_text(time));
  times.axes[0].labels = labels;
  return times;
}

Term tolerance_of(Lowering& lowering, const Formula* formula) {
  if (formula == nullptr) return {lowering.graph().literal(1e-8)};
  Term tolerance = lowering.known(*formula, "tolerance");
  const Node& node = lowering.node(tolerance);
  if (node.shape.rank > 0 || tolerance.is_text() || !Range{1e-14, 0.1, false}.contains(node.range))
    fail(formula->position, "tolerance must be a number from 1e-14 to 0.1");
  return {lowering.graph().frozen(tolerance.node)};
}

/// The lines of `rates`, in order. One that is not of a state names something for later lines.
Term rates_of(Lowering& lowering, const Compound& block, const std::vector<Term>& first) {
  std::vector<Term> rates(first.size());
  for (const Entry& line : block.lines) {
    Term term = lower_entry(lowering, line);
    const auto k = std::ranges::find(block.start, line.name, &Entry::name) - block.start.begin();
    if (k == std::ssize(first)) {
      lowering.scope.bindings[line.name] = std::move(term);
      continue;
    }
    const Shape shape = lowering.shape(first[k]);
    if (term.record || term.is_text() || term.is_selection() ||
        (lowering.shape(term).rank > 0 && lowering.shape(term) != shape))
      fail(line.position, "'{}' is {}, so its rate must be too", line.name, shape.described());
    rates[k] = {lowering.graph().broadcast(term.node, shape)};
  }
  return joined_items(lowering, rates);
}

}  // namespace

Term lower_equation(Lowering& lowering, const Entry& entry) {
  static const Entry method = Solver::parse("rates", equation_method);
  Graph& graph = lowering.graph();
  const Compound& block = *entry.block;
  const std::vector<Term> first = lower_start(lowering, block);
  // Where each state's items are in the joined vector.
  std::vector<NodeId> places;
  for (i64 size = 0; const Entry& state : block.start) {
    const Shape shape = lowering.shape(first[places.size()]);
    if (shape.rank == 2)
      fail(state.position, "a state of a differential equation is a number or a vector");
    if (std::ranges::count(block.lines, state.name, &Entry::name) == 0)
      fail(state.position, "'{}' needs a line in rates", state.name);
    const NodeId start =
        graph.literal(static_cast<double>(std::exchange(size, size + shape.size())));
    places.push_back(shape.rank == 0 ? start
                                     : graph.map(Fn::add, {graph.counting(shape.rows), start}));
  }
  const Term times = times_of(lowering, *block.setting("times"));
  const Term tolerance = tolerance_of(lowering, block.setting("tolerance"));
  std::set<std::string> read;
  for (const Entry& line : block.lines) collect_reads(line, read, {});
  NodeId path = -1;
  {
    const Solver solver(lowering, entry.position);
    const auto f = [&](const std::vector<Term>& at) {
      Bindings names{{"time", at[0]}};
      for (std::size_t k = 0; k < first.size(); ++k)
        names[block.start[k].name] = first[k].with(graph.gather(at[1].node, places[k]));
      return solver.as_user(names, [&] { return rates_of(lowering, block, first); });
    };
    const NodeId y0 = graph.map(Fn::to_number, {joined_items(lowering, first).node});
    path = solver.solve(
        method,
        {{"y0", {y0}},
         {"times", {times.node}},
         {"tolerance", tolerance},
         {"reads_time", {graph.boolean(read.contains("time"))}}},
        f,
        {fmt::format("'{}' took over 100,000 steps, so it is stiff, or its tolerance is too small",
                     entry.name),
         fmt::format("a state or a rate of '{}' became infinite or NaN", entry.name)});
  }
  const auto record = std::make_shared<Fields>(fmt::format("the equation '{}'", entry.name));
  for (std::size_t k = 0; k < first.size(); ++k) {
    NodeId items = graph.gather(graph.transpose(path), places[k]);
    const bool is_vector = lowering.shape(first[k]).rank == 1;
    if (is_vector) items = graph.transpose(items);
    // This shows that a fixed start is the same in every sample, so no error target waits for it.
    if (lowering.node(first[k]).constant()) {
      const NodeId is_start =
          graph.map(Fn::equal, {graph.counting(lowering.shape(times).rows), graph.literal(0)});
      items = graph.map(Fn::where, {is_vector ? graph.column(is_start) : is_start,
                                    graph.map(Fn::to_number, {first[k].node}), items});
    }
    record->add(block.start[k].name, {graph.narrow(items), {times.axes[0], first[k].axes[0]}});
  }
  return {.record = record};
}

}  // namespace tombola
