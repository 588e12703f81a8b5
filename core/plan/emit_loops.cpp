// Reductions, products, running totals and `each`.
#include <algorithm>
#include <cmath>

#include "core/formula/operations.hpp"
#include "core/plan/emitter.hpp"

namespace tombola {
namespace {

using Type = Code::Type;

/// A loop this long is worth dividing among the threads of a warp.
constexpr i64 long_loop = 1 << 15;

bool is_plain(const Code& index) { return index.type == Type::count && index.stage == 0; }

std::string starting_value(const Function& function) {
  const double start = identity_of(function);
  return std::isinf(start) ? fmt::format("{}infinity()", start < 0 ? "-" : "")
                           : fmt::format("{:.1f}", start);
}

std::string combined(const Function& function, const std::string& a, const std::string& b) {
  return fmt::format(fmt::runtime(function.code), a, b);
}

void join_threads(Scope& loop, const std::string& total, const Function& function) {
  if (!loop.divided()) return;
  loop.afterwards(fmt::format("{0} = across_threads({0}, [](Wide x, Wide y) {{ return {1}; }});",
                              total, combined(function, "x", "y")));
}

}  // namespace

Code Emitter::counter_of_loop(Scope& scope, int stage, i64 trips, bool may_divide) {
  const bool is_long = may_divide && &scope == &root_ && trips >= long_loop;
  has_long_loop = has_long_loop || is_long;
  Scope& loop = scope.loop(stage, trips, is_long && choices_->shares_samples, fresh("i"));
  return {loop.counter(), Type::count, &loop};
}

Place Emitter::loop_over(Shape shape, Scope& scope, int stage) {
  Place place{{"0", Type::count, &scope}, {"0", Type::count, &scope}};
  // Columns outermost, since running totals and sorts work down them.
  if (shape.rank == 2) place.j = counter_of_loop(scope, stage, shape.columns, false);
  if (shape.rank > 0) place.i = counter_of_loop(*place.j.scope, stage, shape.rows, false);
  if (shape.rank < 2) place.j = fixed(0);
  return place;
}

std::optional<Code> Emitter::reduce_item(NodeId id, const Place& place) {
  if (!is_plain(place.i)) return std::nullopt;
  const Node& node = (*graph_)[id];
  const NodeId terms = node.arguments[0];
  const Node& of = (*graph_)[terms];
  Scope& scope = scope_for(node, {place.i});
  const int stage = stage_of_arguments(node);
  const Code counter = counter_of_loop(scope, stage, of.shape.rows, true);
  const std::string total = fresh("total");
  scope.add(stage, fmt::format("Wide {}({});", total, starting_value(*node.function)));

  const Place at{counter, place.i};
  const auto is_zero = [&](NodeId x) {
    return (*graph_)[x].literal && (*graph_)[x].shape.rank == 0 &&
           (*graph_)[x].value->items[0] == 0;
  };
  std::string next;
  if (node.function->name == "+" && of.is_map("where") && is_zero(of.arguments[2]) &&
      !choices_->stored.contains(terms)) {
    const std::string chosen = as(operand(of.arguments[0], of.shape, at), Type::truth);
    next = fmt::format("add_where({}, {}, {})", total, chosen,
                       as(operand(of.arguments[1], of.shape, at), Type::wide));
  } else {
    next = combined(*node.function, total, as(item(terms, at), Type::wide));
  }
  counter.scope->add(stage, fmt::format("{} = {};", total, next), 2);
  join_threads(*counter.scope, total, *node.function);
  return Code{total, Type::wide, &scope, stage + 1};
}

std::optional<Code> Emitter::product_item(NodeId id, const Place& place) {
  const Node& node = (*graph_)[id];
  if (!is_plain(place.i) || !is_plain(place.j) || is_linear_map(node)) return std::nullopt;
  if (const std::optional<SubsetProduct> product = as_subset_product(*graph_, node))
    return subset_sum(*product, node.shape.rank == 0 ? fixed(0) : place.i);
  const Shape left = (*graph_)[node.arguments[0]].shape;
  const Shape right = (*graph_)[node.arguments[1]].shape;
  Scope& scope = scope_for(node, {place.i, place.j});
  const int stage = stage_of_arguments(node);
  const Code k = counter_of_loop(scope, stage, right.rows, true);
  const std::string sum = fresh("products");
  scope.add(stage, fmt::format("ProductSum<Wide> {};", sum));

  const Code column = right.rank == 1 ? fixed(0) : (left.rank == 2 ? place.j : place.i);
  const Code a = item(node.arguments[0], left.rank == 2 ? Place{place.i, k} : Place{k, fixed(0)});
  const Code b = item(node.arguments[1], {k, column});
  const std::string guard =
      node.detail == 1 ? fmt::format("if ({} >= {}) ", k.text, place.i.text) : "";
  k.scope->add(
      stage, fmt::format("{}{}.add({}, {});", guard, sum, as(a, Type::wide), as(b, Type::wide)), 2);
  const std::string total = fresh("total");
  k.scope->afterwards(fmt::format("Wide {} = {}.total();", total, sum));
  join_threads(*k.scope, total, item_function("+"));
  return Code{total, Type::wide, &scope, stage + 1};
}

/// Whether the node's items are asked for in order, each once, by a loop of their own length.
bool Emitter::is_in_step(const Node& node, const Place& place) {
  const Scope& loop = *place.i.scope;
  return is_plain(place.j) && loop.counter() == place.i.text && loop.trips() == node.shape.rows &&
         !loop.divided() && scope_for(node, {place.j}).depth() < loop.depth();
}

std::optional<Code> Emitter::scan_item(NodeId id, const Place& place) {
  const Node& node = (*graph_)[id];
  if (!is_in_step(node, place)) return std::nullopt;
  Scope& loop = *place.i.scope;
  const Code term = item(node.arguments[0], place);
  const std::string total = fresh("running");
  loop.parent()->add(loop.stage(),
                     fmt::format("Wide {}({});", total, starting_value(*node.function)));
  loop.add(term.stage,
           fmt::format("{} = {};", total, combined(*node.function, total, as(term, Type::wide))),
           1);
  return Code{total, Type::wide, &loop, term.stage};
}

void Emitter::run_pass(const Node& node, Pass& pass) {
  Scope& loop = *pass.counter.scope;
  std::map<i64, i64> furthest;
  for (const NodeId id : graph_->reachable(node.arguments)) {
    const Node& read = (*graph_)[id];
    if (read.loop != node.loop) continue;
    if (read.op == Op::lag) furthest[read.detail] = std::max(furthest[read.detail], read.distance);
    if (read.op == Op::history) pass.histories[read.detail] = fresh("history");
  }
  const auto declare_unknown = [&](const std::string& name, i64 size) {
    loop.parent()->add(loop.stage(), declare_array("Wide", name, size, sizeof(double)));
    loop.parent()->add(loop.stage(), fmt::format("fill_items<{}>({}, not_a_number());", size, name),
                       static_cast<double>(size));
  };
  for (const auto& [entry, name] : pass.histories) declare_unknown(name, node.shape.rows);
  for (const auto& [entry, distance] : furthest)
    declare_unknown(pass.lags[entry] = fresh("earlier"), distance);

  Pass* const outer = std::exchange(passes_[node.loop], &pass);
  for (const NodeId formula : node.arguments) {
    const Code code = item(formula, origin());
    // A name of its own, since what it is made from may be overwritten at the end of the step.
    pass.items.push_back(define(type_of((*graph_)[formula]), as(code, type_of((*graph_)[formula])),
                                {code, pass.counter}, 0));
  }
  passes_[node.loop] = outer;
  for (const auto& [entry, name] : pass.histories) {
    loop.at_end(
        fmt::format("{}[{}] = {};", name, pass.counter.text, as(pass.items[entry], Type::wide)));
  }
  for (const auto& [entry, name] : pass.lags) {
    loop.at_end(fmt::format("push_front<{}>({}, {});", furthest[entry], name,
                            as(pass.items[entry], Type::wide)));
  }
}

std::optional<Code> Emitter::each_item(NodeId id, const Place& place) {
  const Node& node = (*graph_)[id];
  if (!is_in_step(node, place)) return std::nullopt;
  // All entries of a loop run in one pass.
  std::string key = fmt::format("{} {}", node.loop, place.i.text);
  for (const NodeId formula : node.arguments) key += fmt::format(" {}", formula);
  for (const int outer : node.loops) key += fmt::format(" in {}", passes_.at(outer)->number);
  const auto [found, added] = all_passes_.try_emplace(key);
  Pass& pass = found->second;
  if (added) {
    pass.number = static_cast<int>(all_passes_.size());
    pass.counter = place.i;
    loop_steps_[node.loop] += place.i.scope->runs() / scope_for(node, {}).runs();
    run_pass(node, pass);
  }
  return pass.items[node.detail];
}

}  // namespace tombola
