#include "core/formula/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/formula/evaluate.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr int most_depth = 3000;

std::vector<i64> identity_of(const Node& node) {
  std::vector<i64> key{static_cast<i64>(node.op),
                       node.shape.rank,
                       node.shape.rows,
                       node.shape.columns,
                       node.detail,
                       node.loop,
                       node.distance,
                       node.truth ? 1 : 0,
                       node.wide ? 1 : 0,
                       reinterpret_cast<i64>(node.function)};
  key.insert(key.end(), node.arguments.begin(), node.arguments.end());
  if (node.op == Op::constant) {
    for (const double x : node.value->items) key.push_back(static_cast<i64>(bits_of(x)));
  }
  return key;
}

void check_size(const Shape& shape, double limit) {
  if (static_cast<double>(shape.rows) * static_cast<double>(shape.columns) <= limit) return;
  throw BadSize{fmt::format("{} is too large: an array may hold {} items", shape.described(),
                            with_commas(most_items))};
}

}  // namespace

void Graph::inherit(Node& node) const {
  const bool in_loop = node.op == Op::step || node.op == Op::history || node.op == Op::lag;
  node.varies = node.is_random();
  node.recurs = in_loop && node.op != Op::step;
  if (node.op != Op::call || !node.is_random()) node.loops.clear();
  if (in_loop) node.loops = {node.loop};
  node.literal = node.op == Op::constant ? node.literal : true;
  node.depth = 0;
  for (const NodeId id : node.arguments) {
    const Node& argument = nodes_[id];
    node.varies = node.varies || argument.varies;
    node.recurs = node.recurs || argument.recurs;
    node.loops.insert(node.loops.end(), argument.loops.begin(), argument.loops.end());
    node.literal = node.literal && argument.literal;
    node.depth = std::max(node.depth, argument.depth + 1);
  }
  std::ranges::sort(node.loops);
  node.loops.erase(std::ranges::unique(node.loops).begin(), node.loops.end());
  if (node.op == Op::each) std::erase(node.loops, node.loop);
  if (node.op == Op::each) node.recurs = !node.loops.empty();
  node.literal = node.literal && !node.varies && node.loops.empty();
  node.wide =
      node.wide || widened_ > 0 || !single_precision_ || (!node.varies && node.loops.empty());
}

NodeId Graph::add(Node node) {
  inherit(node);
  if (node.depth > most_depth) {
    throw BadSize{fmt::format("this is more than {} operations deep; use vectors or each",
                              with_commas(most_depth))};
  }
  const bool shared = node.op != Op::constant || node.literal;
  if (shared) {
    const auto found = known_.find(identity_of(node));
    if (found != known_.end()) return found->second;
  }
  const bool constant = !node.varies && node.loops.empty();
  check_size(node.shape, constant ? most_items : 0x1p53);
  const auto is_empty = [&](NodeId id) { return nodes_[id].shape.size() == 0; };
  if ((!constant || node.op == Op::product) && std::ranges::any_of(node.arguments, is_empty)) {
    throw BadSize{"this uses an array with no items"};
  }
  if (node.op != Op::constant) node.value = constant ? evaluate(*this, node) : nullptr;
  if (shared) known_.emplace(identity_of(node), size());
  nodes_.push_back(std::move(node));
  return size() - 1;
}

NodeId Graph::literal(double x) { return literal(Value{{}, {x}}); }

NodeId Graph::literal(Value value, bool truth) {
  const Shape shape = value.shape;
  return add({.shape = shape,
              .truth = truth,
              .literal = true,
              .value = std::make_shared<const Value>(std::move(value))});
}

NodeId Graph::data(Value value, bool truth) {
  const Shape shape = value.shape;
  return add(
      {.shape = shape, .truth = truth, .value = std::make_shared<const Value>(std::move(value))});
}

NodeId Graph::as_data(NodeId id) {
  Node copy = nodes_[id];
  if (!copy.literal) return id;
  copy.literal = false;
  nodes_.push_back(std::move(copy));
  return size() - 1;
}

NodeId Graph::counting(i64 n) {
  const auto [found, added] = known_.emplace(std::vector{n}, size());
  if (!added) return found->second;
  check_size(Shape::vector(n), most_items);
  auto value = std::make_shared<Value>(Value{Shape::vector(n), std::vector<double>(n)});
  std::iota(value->items.begin(), value->items.end(), 0.0);
  const NodeId id = add({.shape = value->shape, .bound = n, .value = value});
  nodes_[id].literal = true;
  return id;
}

/// f(table[i], c) is f(table, c)[i], which the host can compute. For labels this is what turns a
/// comparison into a bit mask.
std::optional<NodeId> Graph::map_before_gather(const Function& function,
                                               const std::vector<NodeId>& arguments) {
  const Node* first = nullptr;
  std::vector<NodeId> tables;
  for (const NodeId id : arguments) {
    const Node& node = nodes_[id];
    if (node.constant() && node.shape.rank == 0) {
      tables.push_back(id);
      continue;
    }
    if (node.op != Op::gather || node.constant()) return std::nullopt;
    const Node& table = nodes_[node.arguments[0]];
    if (first == nullptr) first = &node;
    if (!table.constant() || table.shape.rank != 1 || node.arguments[1] != first->arguments[1] ||
        table.shape != nodes_[first->arguments[0]].shape) {
      return std::nullopt;
    }
    tables.push_back(node.arguments[0]);
  }
  if (first == nullptr) return std::nullopt;
  const NodeId index = first->arguments[1];
  if (function.name == "number" || (!is_labelling(index) && function.cost < 8)) return std::nullopt;
  return gather(map(function, std::move(tables)), index);
}

NodeId Graph::map(const Function& function, std::vector<NodeId> arguments) {
  if (const std::optional<NodeId> gathered = map_before_gather(function, arguments))
    return *gathered;
  Node node{.op = Op::map, .function = &function, .truth = function.has(Function::gives_truth)};
  node.wide = function.has(Function::keeps_whole);
  for (const NodeId id : arguments) {
    node.shape = broadcast_shape(node.shape, nodes_[id].shape).value();
    node.wide = node.wide && (nodes_[id].wide || nodes_[id].truth);
  }
  node.wide = node.wide || function.has(Function::always_wide);
  if (function.name == "where")
    node.truth = nodes_[arguments[1]].truth && nodes_[arguments[2]].truth;
  if (function.name == "safe_index") node.bound = std::lround(nodes_[arguments[1]].value->items[0]);
  node.arguments = std::move(arguments);
  return add(std::move(node));
}

NodeId Graph::map(std::string_view function, std::vector<NodeId> arguments) {
  return map(item_function(function), std::move(arguments));
}

NodeId Graph::reduce(std::string_view function, NodeId x) {
  return add({.op = Op::reduce,
              .arguments = {x},
              .shape = nodes_[x].shape.row(),
              .function = &item_function(function),
              .wide = nodes_[x].wide || nodes_[x].truth});
}

NodeId Graph::gather(NodeId source, NodeId index) {
  const Node& from = nodes_[source];
  const Node& by = nodes_[index];
  if (from.constant() && !by.constant() && by.op == Op::gather) {
    const Node& inner = nodes_[by.arguments[0]];
    if (inner.constant() && inner.shape.rank == 1 && by.bound != 0) {
      return gather(gather(source, by.arguments[0]), by.arguments[1]);
    }
  }
  const bool is_label_set = from.constant() && from.truth && from.shape.rank == 1 &&
                            is_labelling(index) && !has_nan(*from.value);
  // Equal sets of labels become one node.
  if (is_label_set) source = literal(*from.value, true);
  Shape shape = by.shape;
  if (from.shape.rank == 2) {
    shape =
        by.shape.rank == 0 ? from.shape.row() : Shape::matrix(by.shape.rows, from.shape.columns);
  }
  if (from.shape.rows == 0) return broadcast(literal({{}, {NAN}}, from.truth), shape);
  return add({.op = Op::gather,
              .arguments = {source, index},
              .shape = shape,
              .truth = from.truth,
              .wide = from.wide,
              .bound = from.bound});
}

NodeId Graph::checked_gather(NodeId source, NodeId index) {
  const Node& from = nodes_[source];
  const Node& by = nodes_[index];
  const i64 n = from.shape.rows;
  if (by.bound != 0 && by.bound <= n) return gather(source, index);

  // Look through a table of indices, so that it is the table that is checked.
  const bool tabled = by.op == Op::gather && nodes_[by.arguments[0]].constant() && !by.constant();
  const NodeId checked = tabled ? by.arguments[0] : index;
  const NodeId count = literal(static_cast<double>(n));
  const auto spread = [&](NodeId x) { return tabled ? gather(x, by.arguments[1]) : x; };
  const NodeId valid = map("is_index", {checked, count});
  const NodeId items = gather(source, spread(map("safe_index", {checked, count})));
  if (nodes_[valid].constant() && std::ranges::count(nodes_[valid].value->items, 0.0) == 0) {
    return items;
  }
  const bool by_rows = from.shape.rank == 2 && by.shape.rank == 1;
  return map("where", {by_rows ? column(spread(valid)) : spread(valid), items,
                       literal({{}, {NAN}}, from.truth)});
}

NodeId Graph::reshape(NodeId x, Shape shape) {
  const Node& from = nodes_[x];
  if (from.shape == shape) return x;
  return add({.op = Op::reshape,
              .arguments = {x},
              .shape = shape,
              .truth = from.truth,
              .wide = from.wide,
              .bound = from.bound});
}

NodeId Graph::broadcast(NodeId x, Shape shape) {
  const Node& from = nodes_[x];
  if (from.shape == shape) return x;
  return add({.op = Op::map,
              .arguments = {x},
              .shape = shape,
              .function = &item_function(from.truth ? "truth" : "number"),
              .truth = from.truth,
              .wide = from.wide});
}

NodeId Graph::transpose(NodeId x) {
  const Node& from = nodes_[x];
  if (from.op == Op::transpose) return from.arguments[0];
  return add({.op = Op::transpose,
              .arguments = {x},
              .shape = Shape::matrix(from.shape.columns, from.shape.rows),
              .truth = from.truth,
              .wide = from.wide,
              .bound = from.bound});
}

NodeId Graph::stack(std::vector<NodeId> items) {
  const Shape item = nodes_[items[0]].shape;
  const auto count = static_cast<i64>(items.size());
  Node node{.op = Op::stack,
            .shape = item.rank == 0 ? Shape::vector(count) : Shape::matrix(count, item.rows)};
  node.truth = std::ranges::all_of(items, [&](NodeId id) { return nodes_[id].truth; });
  node.wide = std::ranges::any_of(items, [&](NodeId id) { return nodes_[id].wide; });
  node.arguments = std::move(items);
  return add(std::move(node));
}

NodeId Graph::rescue(NodeId condition, NodeId slow, NodeId fast) {
  const Shape results = broadcast_shape(nodes_[slow].shape, nodes_[fast].shape).value();
  return add({.op = Op::rescue,
              .arguments = {condition, slow, fast},
              .shape = broadcast_shape(nodes_[condition].shape, results).value(),
              .wide = nodes_[slow].wide && nodes_[fast].wide});
}

NodeId Graph::sort(NodeId x) {
  return add({.op = Op::sort, .arguments = {x}, .shape = nodes_[x].shape, .wide = nodes_[x].wide});
}

NodeId Graph::order(NodeId x) {
  return add({.op = Op::order, .arguments = {x}, .shape = nodes_[x].shape, .wide = true});
}

NodeId Graph::search(NodeId sorted, NodeId x, bool strictly) {
  return add({.op = Op::search,
              .arguments = {sorted, x},
              .shape = nodes_[x].shape,
              .detail = strictly ? 1 : 0,
              .wide = true});
}

std::optional<Graph::PermutedData> Graph::as_permuted_data(NodeId x) {
  const Node& node = nodes_[x];
  const NodeId permutation = node.op == Op::gather ? node.arguments[1] : x;
  if (!permutations.contains(permutation) || node.shape.rows > most_items) return std::nullopt;
  const NodeId items = node.op == Op::gather ? node.arguments[0] : counting(node.shape.rows);
  if (!nodes_[items].constant() || nodes_[items].shape != node.shape) return std::nullopt;
  return PermutedData{items, permutation};
}

NodeId Graph::narrow(NodeId x) { return single_precision_ ? map("narrow", {x}) : x; }

NodeId Graph::substitute(NodeId root, std::map<NodeId, NodeId> replacements) {
  for (const NodeId id : reachable({root})) {
    if (replacements.contains(id) || nodes_[id].constant()) continue;
    Node node = nodes_[id];
    bool changed = false;
    for (NodeId& argument : node.arguments) {
      const auto found = replacements.find(argument);
      if (found == replacements.end()) continue;
      argument = found->second;
      changed = true;
    }
    if (changed) replacements[id] = add(std::move(node));
  }
  return replacements.contains(root) ? replacements[root] : root;
}

std::vector<NodeId> Graph::reachable(const std::vector<NodeId>& roots) const {
  std::vector<bool> seen(nodes_.size());
  for (const NodeId root : roots) seen[root] = true;
  std::vector<NodeId> found;
  for (NodeId id = size() - 1; id >= 0; --id) {
    if (!seen[id]) continue;
    found.push_back(id);
    if (nodes_[id].constant()) continue;
    for (const NodeId argument : nodes_[id].arguments) seen[argument] = true;
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace tombola
