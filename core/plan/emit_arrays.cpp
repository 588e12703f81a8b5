// Arrays that a sample holds whole: stored nodes, sorted columns and the results of functions.
#include <algorithm>
#include <cmath>

#include "core/plan/emitter.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

using Type = Code::Type;

/// For each lane. Beyond these, arrays go to scratch memory.
constexpr u64 largest_on_stack = 8 << 10;
constexpr u64 most_stack = 32 << 10;

double sorting_cost(i64 n) {
  const double size = static_cast<double>(n);
  return size * std::pow(std::log2(size + 1), 2);
}

}  // namespace

std::string Emitter::declare_array(std::string_view type, const std::string& name, i64 size,
                                   int item_bytes) {
  const u64 bytes = (size * item_bytes + 7) / 8 * 8;
  if (bytes <= largest_on_stack && stack_bytes + bytes <= most_stack) {
    stack_bytes += bytes;
    return fmt::format("{} {}[{}];", type, name, size);
  }
  scratch_bytes += bytes;
  return fmt::format("auto* const {} = block.array<{}>({});", name, type, scratch_bytes - bytes);
}

Code Emitter::read(const Code& array, const Code& at) {
  const std::string text = at.type == Type::bits
                               ? fmt::format("gather({}, {})", array.text, at.text)
                               : fmt::format("{}[{}]", array.text, at.text);
  return define(array.type, text, {array, at}, at.type == Type::bits ? 5 : 0);
}

Code Emitter::row_of_constant(NodeId id, const Code& row) {
  const std::pair key(key_of(id, "row " + row.text),
                      branches_.empty() ? nullptr : branches_.back());
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  headers.insert("core/kernel/rows.hpp");
  const i64 columns = (*graph_)[id].shape.columns;
  Code code{fresh("v"), Type::wide, &scope_for({}, {row}), row.stage};
  code.scope->add(code.stage,
                  fmt::format("const TableRow<{0}> {1} = look_up_row<{0}>({2}, {3});", columns,
                              code.text, arguments.table(*graph_, id), row.text),
                  2 + 2 * static_cast<double>(columns));
  return known_[key] = code;
}

bool Emitter::is_linear_map(const Node& node) const {
  if (node.op != Op::product || node.shape.rank != 1 || !node.wide) return false;
  const Node& matrix = (*graph_)[node.arguments[0]];
  return matrix.constant() && matrix.shape.rank == 2 && matrix.shape.columns >= 16 &&
         matrix.shape.rows >= 8 && matrix.shape.rows <= matrix.shape.columns &&
         !as_subset_product(*graph_, node);
}

void Emitter::fill(NodeId id, const Code& array, Scope& scope, int stage) {
  const Node& node = (*graph_)[id];
  if (is_linear_map(node)) {
    const Shape matrix = (*graph_)[node.arguments[0]].shape;
    if (!choices_->stored.contains(node.arguments[1])) {
      must_store_.insert(node.arguments[1]);
      return;
    }
    const Code vector = stored(node.arguments[1]);
    scope.add(stage,
              fmt::format("multiply_items<{}, {}>({}, {}, {});", matrix.rows, matrix.columns,
                          arguments.table(*graph_, node.arguments[0]), vector.text, array.text),
              static_cast<double>(matrix.size()));
    return;
  }
  if (node.op == Op::stack) {
    for (std::size_t k = 0; k < node.arguments.size(); ++k) {
      const Place place = loop_over(node.shape.row(), scope, stage);
      const Code value = item(node.arguments[k], node.shape.rank == 2 ? place : origin());
      place.i.scope->add(stage,
                         fmt::format("{}[{} + {}] = {};", array.text, k * node.shape.columns,
                                     place.i.text, as(value, array.type)),
                         1);
    }
    return;
  }
  const Place place = loop_over(node.shape, scope, stage);
  const Code value = compute(id, place).value();
  place.i.scope->add(
      stage,
      fmt::format("{}[{}] = {};", array.text, flat(place, node.shape).text, as(value, array.type)),
      1);
}

Code Emitter::stored(NodeId id) {
  const std::pair<std::string, Scope*> key(key_of(id, "whole"), nullptr);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const Node& node = (*graph_)[id];
  if (node.shape.size() > most_items)
    throw BadSize{node.shape.described() + " is too large to hold for each sample"};
  const std::vector<Scope*> branches = std::exchange(branches_, {});
  Code array;
  if (node.op == Op::call) {
    array = called(id);
  } else if (node.op == Op::held) {
    array = held(id);
  } else {
    array = {fresh("array"), node.wide ? Type::wide : Type::single, &scope_for(node, {}),
             stage_of(id)};
    const int stage = node.op == Op::stack ? stage_of_arguments(node) : array.stage - 1;
    array.scope->add(stage, declare_array(node.wide ? "Wide" : "Single", array.text,
                                          node.shape.size(), node.wide ? 8 : 4));
    fill(id, array, *array.scope, stage);
  }
  branches_ = branches;
  return known_[key] = array;
}

Code Emitter::sorted_column(NodeId id, const Code& column) {
  const std::pair key(key_of(id, "column " + column.text),
                      branches_.empty() ? nullptr : branches_.back());
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const Node& node = (*graph_)[id];
  const i64 n = node.shape.rows;
  if (n > most_items)
    throw BadSize{node.shape.described() + " is too large to sort for each sample"};
  Scope& scope = scope_for(node, {column});
  const int stage = stage_of_arguments(node);
  Code array{fresh("sorted"), Type::wide, &scope, stage + 1};
  scope.add(stage, declare_array("Wide", array.text, n, sizeof(double)));
  const Code i = counter_of_loop(scope, stage, n, false);
  const std::string value = as(item(node.arguments[0], {i, column}), Type::wide);
  i.scope->add(stage, fmt::format("{}[{}] = {};", array.text, i.text, value), 1);
  if (node.op == Op::sort) {
    scope.add(stage + 1, fmt::format("sort_items<{}>({});", n, array.text), sorting_cost(n));
  } else {
    const std::string keys = std::exchange(array.text, fresh("order"));
    scope.add(stage + 1, declare_array("Wide", array.text, n, sizeof(double)));
    scope.add(stage + 1, fmt::format("order_items<{}>({}, {});", n, keys, array.text),
              3 * sorting_cost(n));
  }
  sorts_[id] += scope.runs();
  return known_[key] = array;
}

std::optional<Code> Emitter::search_item(NodeId id, const Place& place) {
  const Node& node = (*graph_)[id];
  const NodeId sorted = node.arguments[0];
  const Node& among = (*graph_)[sorted];
  const Code column = among.shape.rank == 2 ? place.j : fixed(0);
  const std::string at = flat({{"k", Type::bits, &root_}, column}, among.shape).text;
  Code array = fixed(0);
  std::string reader;
  if (among.constant()) {
    reader = fmt::format("look_up({}, {})", arguments.table(*graph_, sorted), at);
  } else if (choices_->stored.contains(sorted) || among.op == Op::stack) {
    array = stored(sorted);
    reader = as({fmt::format("gather({}, {})", array.text, at), array.type}, Type::wide);
  } else if (among.op == Op::sort && column.type == Type::count && column.stage == 0) {
    array = sorted_column(sorted, column);
    computed_[sorted] += 0;
    reader = fmt::format("gather({}, k)", array.text);
  } else {
    must_store_.insert(sorted);
  }
  const Code x = item(node.arguments[1], place);
  return define(Type::wide,
                fmt::format("search<{}>({}, [&](Bits k) {{ return {}; }}, {})", node.detail == 1,
                            among.shape.rows, reader, as(x, Type::wide)),
                {array, column, x}, 8 * std::log2(among.shape.rows + 1));
}

Code Emitter::called(NodeId id) {
  const Node& node = (*graph_)[id];
  const Function& function = *node.function;
  headers.insert(function.header);
  Code results{fresh("results"), Type::wide, &scope_for(node, {}), stage_of_arguments(node)};
  std::vector<std::string> parts;
  std::string opening;
  if (node.detail != 0) {
    // Inside `each`, every step has a key of its own.
    std::string key = "block.seed";
    for (const int loop : node.loops)
      key = fmt::format("step_key({}, {})", key, passes_.at(loop)->counter.text);
    opening = fmt::format(
        "Random random({}, {}, lane_of(visit.sample(), lane)); ", key,
        is_pilot_ ? fmt::format("pilot_streams + {}", node.detail) : std::to_string(node.detail));
    parts.emplace_back("random");
  }
  for (std::size_t k = 0; k < node.arguments.size(); ++k) {
    const NodeId argument = node.arguments[k];
    const Node& given = (*graph_)[argument];
    if (function.shape.takes[k] == 'n' || (given.shape.rank == 0 && !given.constant())) {
      const Code code = item(argument, origin());
      const Code number = define(Type::wide, as(code, Type::wide), {code}, 0);
      parts.push_back(function.shape.takes[k] == 'n'
                          ? fmt::format("lane_of({}, lane)", number.text)
                          : fmt::format("Vector(lane_start(&{}, lane), 1)", number.text));
    } else if (given.constant()) {
      parts.push_back(fmt::format("Vector({}, {}, {})", arguments.table(*graph_, argument),
                                  given.shape.rows, given.shape.columns));
    } else if (choices_->stored.contains(argument) || given.op == Op::stack ||
               given.op == Op::call) {
      parts.push_back(fmt::format("Vector(lane_start({}, lane), {}, {}, lane_count)",
                                  stored(argument).text, given.shape.rows, given.shape.columns));
    } else {
      must_store_.insert(argument);
    }
  }
  function.shape.insert_results(
      parts, [&](i64 i) { return fmt::format("lane_start({} + {}, lane)", results.text, i); });
  std::string call = fmt::format("{}({})", function.code, joined(parts));
  if (function.shape.result_sizes.empty())
    call = fmt::format("*lane_start({}, lane) = {}", results.text, call);
  Scope& scope = *results.scope;
  scope.add(results.stage, declare_array("Wide", results.text, node.shape.rows, sizeof(double)));
  scope.add(results.stage, fmt::format("fill_items<{}>({}, 0.0);", node.shape.rows, results.text));
  scope.add(results.stage,
            fmt::format("for (int lane = 0; lane < lane_count; ++lane) {{ {}{}; }}", opening, call),
            function.cost);
  return results;
}

}  // namespace tombola
