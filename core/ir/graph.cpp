#include "core/ir/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/ir/evaluate.hpp"
#include "core/ir/inference.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr int most_depth = 3000;

/// Equal for nodes that must have the same value.
std::vector<i64> key_of(const Node& node) {
  std::vector<i64> key{static_cast<i64>(node.op),
                       static_cast<i64>(node.element),
                       node.shape.rank,
                       node.shape.rows,
                       node.shape.columns,
                       reinterpret_cast<i64>(node.function),
                       static_cast<i64>(node.reduction),
                       node.stops_early,
                       node.compacts,
                       node.input,
                       node.stream,
                       node.region,
                       node.slot,
                       node.single,
                       node.may_be_single};
  key.insert(key.end(), node.operands.begin(), node.operands.end());
  const std::vector<double> ends{node.range.low, node.range.high,
                                 node.range.may_be_nan ? 1.0 : 0.0};
  for (const double x : node.op == Op::constant ? node.value->items : ends)
    key.push_back(static_cast<i64>(bits_of(x)));
  return key;
}

void check_size(const Shape& shape, double limit) {
  if (static_cast<double>(shape.rows) * static_cast<double>(shape.columns) <= limit) return;
  throw BadSize{fmt::format("{} is too large: an array may hold {} items", shape.described(),
                            with_commas(most_items))};
}

}  // namespace

void Graph::inherit(Node& node) const {
  const bool is_parameter = node.op == Op::counter || node.op == Op::state;
  // An outside model is never run just to plan an experiment, even with constant arguments.
  node.varies = node.is_random() || node.op == Op::estimate || node.calls_outside();
  node.may_move = (node.op == Op::state || node.op == Op::estimate) && has_parameters_;
  node.carried = node.op == Op::state;
  node.regions = is_parameter ? std::vector{node.region} : std::vector<int>();
  node.literal = node.op != Op::constant || node.literal;
  node.depth = 0;
  for (const NodeId id : node.operands) {
    const Node& operand = nodes_[id];
    node.varies = node.varies || operand.varies;
    node.carried = node.carried || operand.carried;
    node.may_move = node.may_move || operand.may_move;
    node.regions.insert(node.regions.end(), operand.regions.begin(), operand.regions.end());
    node.literal = node.literal && operand.literal;
    node.depth = std::max(node.depth, operand.depth + 1);
  }
  std::ranges::sort(node.regions);
  node.regions.erase(std::ranges::unique(node.regions).begin(), node.regions.end());
  if (node.op == Op::loop) {
    std::erase(node.regions, node.region);
    node.carried = !node.regions.empty();
  }
  const bool is_fixed = !node.varies && node.regions.empty();
  node.literal = node.literal && is_fixed;
  node.may_be_single = node.may_be_single && !is_fixed;
}

NodeId Graph::add(Node node) {
  inherit(node);
  if (node.depth > most_depth) {
    throw BadSize{fmt::format("this is more than {} operations deep; use vectors or each",
                              with_commas(most_depth))};
  }
  const bool is_constant = !node.varies && node.regions.empty() && node.op != Op::loop;
  check_size(node.shape, is_constant ? most_items : 0x1p53);
  const auto is_empty = [&](NodeId id) { return nodes_[id].shape.size() == 0; };
  if ((!is_constant || node.op == Op::product) && std::ranges::any_of(node.operands, is_empty))
    throw BadSize{"this uses an array with no items"};

  infer_type(*this, node);
  // Data are never shared, since two that are equal now may differ in the next run.
  const bool is_shared = node.op != Op::constant || node.literal;
  const std::vector<i64> key = is_shared ? key_of(node) : std::vector<i64>();
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  if (node.op != Op::constant) node.value = is_constant ? evaluate(*this, node) : nullptr;
  if (is_constant) static_cast<Type&>(node) = Type::of(*node.value, node.is_boolean());
  if (is_shared) known_.emplace(key, size());
  nodes_.push_back(std::move(node));
  return size() - 1;
}

Node Graph::start(Op op, std::vector<NodeId> operands, Shape shape) const {
  Node node;
  node.op = op;
  node.operands = std::move(operands);
  node.shape = shape;
  node.may_be_single = single_precision_ && !in_double_;
  return node;
}

NodeId Graph::operation(Op op, std::vector<NodeId> operands, Shape shape) {
  return add(start(op, std::move(operands), shape));
}

NodeId Graph::constant(Value value, bool boolean, bool literal) {
  Node node = start(Op::constant, {}, value.shape);
  node.element = boolean ? Element::boolean : Element::f64;
  node.literal = literal;
  node.value = std::make_shared<const Value>(std::move(value));
  return add(std::move(node));
}

NodeId Graph::literal(Value value, bool boolean) {
  return constant(std::move(value), boolean, true);
}
NodeId Graph::data(Value value, bool boolean) { return constant(std::move(value), boolean, false); }

NodeId Graph::as_data(NodeId id) {
  Node copy = nodes_[id];
  if (!copy.literal) return id;
  copy.literal = false;
  nodes_.push_back(std::move(copy));
  return size() - 1;
}

NodeId Graph::as_parameter(NodeId id) {
  Node copy = nodes_[map(Fn::to_number, {id})];
  copy.literal = false;
  copy.may_move = has_parameters_ = true;
  nodes_.push_back(std::move(copy));
  return size() - 1;
}

NodeId Graph::moves_as(NodeId x, NodeId like) {
  return nodes_[like].may_move ? map(Fn::moves_as, {x, like}) : frozen(x);
}

NodeId Graph::given(i64 first, Shape shape) {
  Node node = start(Op::given, {}, shape);
  node.slot = static_cast<int>(first);
  return add(std::move(node));
}

NodeId Graph::estimate(int reduction, Shape shape) {
  Node node = start(Op::estimate, {}, shape);
  node.input = reduction;
  return add(std::move(node));
}

NodeId Graph::counting(i64 n) {
  if (const auto found = countings_.find(n); found != countings_.end()) return found->second;
  check_size(Shape::vector(n), most_items);
  Value value{Shape::vector(n), std::vector<double>(n)};
  std::iota(value.items.begin(), value.items.end(), 0.0);
  // It is found again by its length, which is cheaper than by its items.
  const NodeId id = data(std::move(value));
  nodes_[id].literal = true;
  return countings_[n] = id;
}

NodeId Graph::coordinates(int input, Shape shape) {
  Node node = start(Op::coordinates, {}, shape);
  node.may_be_single = false;
  node.input = input;
  node.range = coordinate_range;
  return add(std::move(node));
}

NodeId Graph::fresh_coordinates(u32 stream, int slot, std::vector<NodeId> counters, Shape shape) {
  Node node = start(Op::coordinates, std::move(counters), shape);
  node.stream = stream;
  node.slot = slot;
  node.range = {0x1p-54, largest_below_one, false};
  if (slot == 1) paired_streams.insert(stream);
  return add(std::move(node));
}

NodeId Graph::arrangement(int input, Arrangement arrangement, Shape shape,
                          std::vector<NodeId> counters) {
  const FastPath& fast = arrangement.setup.fast;
  Node node = start(Op::arrangement, std::move(counters), shape);
  node.input = input;
  node.may_be_single = false;
  if (arrangement.gives_normals) static_cast<Type&>(node) = {Element::f32, shape, {-11, 11, false}};
  if (fast.bound > 0) static_cast<Type&>(node) = Type::index(node.shape, fast.bound);
  if (!fast.label_counts.empty()) {
    Value labels{node.shape, {}};
    for (std::size_t k = 0; k < fast.label_counts.size(); ++k)
      labels.items.insert(labels.items.end(), std::lround(fast.label_counts[k]),
                          static_cast<double>(k));
    arrangement.sorted_labels = data(std::move(labels));
  }
  arrangement.node = add(std::move(node));
  return arrangements.insert_or_assign(input, std::move(arrangement)).first->second.node;
}

NodeId Graph::map(const Function& function, std::vector<NodeId> operands) {
  Shape shape;
  for (const NodeId id : operands) shape = broadcast_shape(shape, nodes_[id].shape).value();
  Node node = start(Op::map, std::move(operands), shape);
  node.function = &function;
  return add(std::move(node));
}

NodeId Graph::to_single(NodeId x) {
  Node node = start(Op::map, {x}, nodes_[x].shape);
  node.function = &item_function(Fn::narrow);
  node.may_be_single = true;
  return add(std::move(node));
}

NodeId Graph::branch(NodeId condition, NodeId then, NodeId otherwise) {
  const Shape results = broadcast_shape(nodes_[then].shape, nodes_[otherwise].shape).value();
  return operation(Op::branch, {condition, then, otherwise},
                   broadcast_shape(nodes_[condition].shape, results).value());
}

NodeId Graph::call(const Function& function, std::vector<NodeId> operands, u32 stream) {
  Node node = start(Op::call, std::move(operands), Shape::vector(function.shape.total()));
  node.function = &function;
  node.stream = stream;
  return add(std::move(node));
}

const Function& Graph::own_once(Function function) {
  const auto found = std::ranges::find_if(functions_, [&](const Function& other) {
    return other.spelling == function.spelling && other.shape == function.shape;
  });
  return found != functions_.end() ? *found : own(std::move(function));
}

NodeId Graph::assume(NodeId x, const Type& type) {
  Node node = start(Op::assume, {x}, type.shape);
  static_cast<Type&>(node) = type;
  return add(std::move(node));
}

NodeId Graph::reduce(Reduction reduction, NodeId x, std::optional<NodeId> mask) {
  Node node =
      start(Op::reduce, mask ? std::vector{x, *mask} : std::vector{x}, nodes_[x].shape.row());
  node.reduction = reduction;
  return add(std::move(node));
}

NodeId Graph::mean(NodeId x, NodeId count, std::optional<NodeId> mask) {
  return operation(Op::mean, mask ? std::vector{x, count, *mask} : std::vector{x, count},
                   nodes_[x].shape.row());
}

NodeId Graph::scan(Reduction reduction, NodeId x) {
  Node node = start(Op::scan, {x}, nodes_[x].shape);
  node.reduction = reduction;
  return add(std::move(node));
}

NodeId Graph::search(NodeId sorted, NodeId x, bool strictly) {
  return operation(strictly ? Op::count_below : Op::count_at_most, {sorted, x}, nodes_[x].shape);
}

NodeId Graph::product(NodeId a, NodeId b) {
  const Shape left = nodes_[a].shape;
  const Shape right = nodes_[b].shape;
  Shape shape = left.rank == 2 ? Shape::vector(left.rows) : Shape();
  if (right.rank == 2)
    shape = left.rank == 2 ? Shape::matrix(left.rows, right.columns) : right.row();
  return operation(Op::product, {a, b}, shape);
}

NodeId Graph::gather(NodeId source, NodeId index) {
  const Node& from = nodes_[source];
  Shape shape = nodes_[index].shape;
  if (from.shape.rank == 2)
    shape = shape.rank == 0 ? from.shape.row() : Shape::matrix(shape.rows, from.shape.columns);
  if (from.shape.rows == 0) return broadcast(literal({{}, {NAN}}, from.is_boolean()), shape);
  return operation(Op::gather, {source, index}, shape);
}

NodeId Graph::checked_gather(NodeId source, NodeId index) {
  const Node& from = nodes_[source];
  if (nodes_[index].indexes(from.shape.rows)) return gather(source, index);
  const NodeId count = literal(static_cast<double>(from.shape.rows));
  const NodeId valid = map(Fn::is_index, {index, count});
  const bool by_rows = from.shape.rank == 2 && nodes_[index].shape.rank == 1;
  return map(Fn::where,
             {by_rows ? column(valid) : valid, gather(source, map(Fn::safe_index, {index, count})),
              literal({{}, {NAN}}, from.is_boolean())});
}

NodeId Graph::scatter_add(NodeId values, NodeId index, i64 size) {
  return operation(Op::scatter_add, {broadcast(values, nodes_[index].shape), index},
                   Shape::vector(size));
}

NodeId Graph::column_of(NodeId x, i64 j) {
  return gather(nodes_[x].shape.rank == 2 ? transpose(x) : x, literal(static_cast<double>(j)));
}

NodeId Graph::reshape(NodeId x, Shape shape) {
  return nodes_[x].shape == shape ? x : operation(Op::reshape, {x}, shape);
}

NodeId Graph::broadcast(NodeId x, Shape shape) {
  return nodes_[x].shape == shape ? x : operation(Op::broadcast, {x}, shape);
}

NodeId Graph::transpose(NodeId x) {
  const Shape shape = nodes_[x].shape;
  return operation(Op::transpose, {x}, Shape::matrix(shape.columns, shape.rows));
}

NodeId Graph::stack(std::vector<NodeId> items) {
  const Shape item = nodes_[items[0]].shape;
  const i64 count = std::ssize(items);
  return operation(Op::stack, std::move(items),
                   item.rank == 0 ? Shape::vector(count) : Shape::matrix(count, item.rows));
}

NodeId Graph::counter(i64 steps) {
  Node node = start(Op::counter, {}, {});
  static_cast<Type&>(node) = Type::index({}, steps);
  node.region = region_count_++;
  return add(std::move(node));
}

NodeId Graph::state(NodeId counter, int slot, Shape shape) {
  Node node = start(Op::state, {}, shape);
  node.region = nodes_[counter].region;
  node.slot = slot;
  return add(std::move(node));
}

NodeId Graph::loop(NodeId counter, const Loop& parts, bool stops_early) {
  Node node = start(Op::loop, {}, Shape::vector(std::lround(nodes_[counter].range.high) + 1));
  node.region = nodes_[counter].region;
  node.stops_early = stops_early;
  return with_parts(std::move(node), parts);
}

NodeId Graph::with_parts(Node loop, const Loop& parts) {
  loop.operands.clear();
  for (const auto* const part : {&parts.states, &parts.initial, &parts.next, &parts.yields})
    loop.operands.insert(loop.operands.end(), part->begin(), part->end());
  loop.states = static_cast<int>(parts.states.size());
  return add(std::move(loop));
}

NodeId Graph::final_state(NodeId loop, int state) {
  Node node = start(Op::final_state, {loop}, nodes_[nodes_[loop].operands[state]].shape);
  node.slot = state;
  return add(std::move(node));
}

NodeId Graph::path(NodeId loop, int yield) {
  const Shape row = nodes_[parts_of(nodes_[loop]).yields[yield]].shape;
  const i64 steps = nodes_[loop].shape.rows;
  Node node = start(Op::path, {loop},
                    row.rank == 0 ? Shape::vector(steps) : Shape::matrix(steps, row.rows));
  node.slot = yield;
  return add(std::move(node));
}

std::vector<NodeId> Graph::reachable(const std::vector<NodeId>& roots) const {
  return walk(roots, false);
}

bool Graph::calls_outside(const std::vector<NodeId>& roots) const {
  return std::ranges::any_of(reachable(roots),
                             [&](NodeId id) { return nodes_[id].calls_outside(); });
}

std::vector<NodeId> Graph::ancestry(const std::vector<NodeId>& roots) const {
  return walk(roots, true);
}

std::vector<NodeId> Graph::walk(const std::vector<NodeId>& roots, bool behind_constants) const {
  std::set<NodeId> found;
  for (std::vector<NodeId> waiting = roots; !waiting.empty();) {
    const NodeId id = waiting.back();
    waiting.pop_back();
    if (found.insert(id).second && (behind_constants || !nodes_[id].constant()))
      waiting.insert(waiting.end(), nodes_[id].operands.begin(), nodes_[id].operands.end());
  }
  return {found.begin(), found.end()};
}

}  // namespace tombola
