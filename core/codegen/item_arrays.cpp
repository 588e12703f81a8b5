// Arrays that a sample holds whole: stored nodes, sorted columns and the results of plugins.
#include <algorithm>

#include "core/codegen/items.hpp"
#include "core/kernel/sorting.hpp"

namespace tombola::loops {
namespace {

double sorting_cost(i64 n) {
  const auto size = static_cast<double>(n);
  return size * std::pow(std::log2(size + 1), 2);
}

}  // namespace

Expr Items::read(Expr array, Expr at, i64 size, const std::vector<Expr>& after) {
  const bool is_picked = at->rep == Rep::index && array->rep == Rep::f64 && size <= most_picked;
  return build_.let(is_picked ? build_.call(symbol("pick_item", size), {array, at}, Rep::f64)
                              : build_.element(array, at),
                    at->rep == Rep::index ? 5 : 0, after);
}

bool Items::is_linear_map(const Node& node) const {
  if (node.op != Op::product || node.shape.rank != 1 || node.single) return false;
  const Node& matrix = graph_[node.operands[0]];
  return matrix.constant() && matrix.shape.rank == 2 && matrix.shape.columns >= 16 &&
         matrix.shape.rows >= 8 && matrix.shape.rows <= matrix.shape.columns;
}

Expr Items::whole(NodeId id) {
  if (!schedule_.stores(id) && !graph_[id].constant()) {
    usage_.must_store.insert(id);
    return build_.named("unknown", Rep::f64);
  }
  // An array is filled outside any branch, so that all its readers share it.
  const std::vector<Block*> branches = std::exchange(build_.branches, {});
  const Expr array = remembered(key_of(id, nullptr, nullptr), [&] { return store(id); });
  build_.branches = branches;
  return array;
}

Expr Items::store(NodeId id) {
  const Node& node = graph_[id];
  if (node.shape.size() > most_items)
    throw BadSize{node.shape.described() + " is too large to hold for each sample"};
  if (node.op == Op::call)
    return node.function->shape.takes_lanes() ? lanes_results(node) : call_results(node);
  if (node.op == Op::held) return held_array(node);
  const int ready = schedule_.stage_of(id);
  const Site site{&block_for(node),
                  node.op == Op::stack ? schedule_.stage_of_operands(node) : ready - 1};
  const bool is_single = node.element == Element::f32 && node.op != Op::scatter_add;
  const Expr array =
      build_.array("array", is_single ? Rep::f32 : Rep::f64, node.shape.size(), site, ready);
  fill(id, array, site);
  return array;
}

void Items::fill(NodeId id, Expr array, Site site) {
  const Node& node = graph_[id];
  const auto set = [&](Site where, Expr at, Expr value) {
    Builder::add(where, Builder::assign(build_.element(array, at), build_.as(value, array->rep)));
  };
  if (is_linear_map(node) && !node.constant()) {
    const Shape matrix = graph_[node.operands[0]].shape;
    const Expr call = build_.call(symbol("multiply_items", matrix.rows, matrix.columns),
                                  {build_.table(node.operands[0]), whole(node.operands[1]), array});
    return Builder::add(site, Builder::effect(call, static_cast<double>(matrix.size())));
  }
  if (node.op == Op::scatter_add && !node.constant()) {
    Builder::add(site, Builder::effect(build_.call(symbol("fill_items", node.shape.rows),
                                                   {array, build_.literal(0)})));
    const auto [place, inside] = loop_over(graph_[node.operands[1]].shape, site);
    const Expr at = index(node.operands[1], place);
    const bool is_shared = at->rep == Rep::counter;
    const Expr call =
        build_.call(symbol(is_shared ? "add_to_shared_item" : "add_to_item", node.shape.rows),
                    {array, at, item(node.operands[0], place, Rep::f64)});
    return Builder::add(inside, Builder::effect(call, is_shared ? 2 : 12));
  }
  if (node.op == Op::path && node.shape.rank == 2 && !node.constant()) {
    Block& loop = build_.loop(site, node.shape.rows);
    loop.needs_every_pass = true;
    const NodeId row = parts_of(graph_[node.operands[0]]).yields[node.slot];
    const std::pair inner = loop_over(node.shape.row(), {&loop, site.stage});
    return set(inner.second, flat({loop.counter, inner.first.i}, node.shape),
               item_in_loop(node.operands[0], loop, [&] { return item(row, inner.first); }));
  }
  if (node.op == Op::stack && !node.constant()) {
    for (std::size_t k = 0; k < node.operands.size(); ++k) {
      const auto [place, inside] = loop_over(node.shape.row(), site);
      const Expr start = build_.count(static_cast<i64>(k) * node.shape.columns);
      set(inside, build_.arithmetic("+", place.i, start), item(node.operands[k], place));
    }
    return;
  }
  const auto [place, inside] = loop_over(node.shape, site);
  set(inside, flat(place, node.shape),
      node.constant() ? constant_item(id, place) : compute(id, place));
}

std::pair<Expr, Site> Items::keys_to_sort(NodeId id, Expr column) {
  const Node& node = graph_[id];
  const i64 n = node.shape.rows;
  if (n > most_items)
    throw BadSize{node.shape.described() + " is too large to sort for each sample"};
  const Site site{&block_for(node, {column}), schedule_.stage_of_operands(node)};
  const Site next{site.block, site.stage + 1};
  const Expr keys = build_.array("sorted", Rep::f64, n, site, next.stage);
  const auto [place, inside] = loop_over(Shape::vector(n), site);
  Builder::add(inside, Builder::assign(build_.element(keys, place.i),
                                       item(node.operands[0], {place.i, column}, Rep::f64)));
  return {keys, next};
}

Expr Items::sorted_column(NodeId id, Expr column) {
  return remembered(key_of(id, nullptr, column), [&] {
    const Node& node = graph_[id];
    const i64 n = node.shape.rows;
    const auto [keys, next] = keys_to_sort(id, column);
    usage_.computed[id] += next.block->runs;
    if (node.op == Op::sort) {
      Builder::add(next,
                   Builder::effect(build_.call(symbol("sort_items", n), {keys}), sorting_cost(n)));
      return keys;
    }
    const Expr order = build_.array("order", Rep::f64, n, next, next.stage);
    Builder::add(next, Builder::effect(build_.call(symbol("order_items", n), {keys, order}),
                                       3 * sorting_cost(n)));
    return order;
  });
}

Expr Items::standings(NodeId sorted) {
  // No item of the sorted vector, nor its column, has this key.
  return remembered(key_of(sorted, build_.count(0), nullptr), [&] {
    const i64 n = graph_[sorted].shape.rows;
    const auto [keys, next] = keys_to_sort(sorted, build_.count(0));
    const Expr spare = build_.array("places", Rep::f64, n, next, next.stage);
    const Expr found = build_.array("standings", Rep::f64, n, next, next.stage);
    Builder::add(next, Builder::effect(build_.call(symbol("rank_items", n), {keys, spare, found}),
                                       2 * sorting_cost(n)));
    return found;
  });
}

Expr Items::column_reader(NodeId id, Expr column, Rep rep) {
  const Node& node = graph_[id];
  const Expr k = build_.named("k", rep);
  const bool is_sorted_here = node.op == Op::sort && !node.constant() && !schedule_.stores(id) &&
                              column->rep == Rep::counter && column->stage == 0;
  const Expr value = is_sorted_here ? build_.element(sorted_column(id, column), k)
                                    : build_.element(node.constant() ? build_.table(id) : whole(id),
                                                     flat({k, column}, node.shape));
  return build_.closure({k}, build_.as(value, Rep::f64));
}

Expr Items::search_item(const Node& node, const Place& place) {
  const Node& order = graph_[node.operands[0]];
  const Shape sorted = order.shape;
  // Looking a vector's own items up in its sorted order is ranking them, which needs no search.
  if (order.op == Op::sort && order.operands[0] == node.operands[1] && sorted.rank == 1 &&
      sorted.rows > 0) {
    const Expr standing = read(standings(node.operands[0]), place.i, sorted.rows);
    return build_.let(
        build_.call(symbol("count_in_standing", node.op == Op::count_below), {standing}, Rep::f64),
        3);
  }
  const Expr reader = column_reader(node.operands[0], sorted.rank == 2 ? place.j : build_.count(0),
                                    sorted.rows <= most_compared ? Rep::counter : Rep::index);
  return build_.let(build_.call(symbol("search", node.op == Op::count_below, sorted.rows),
                                {reader, item(node.operands[1], place, Rep::f64)}, Rep::f64),
                    8 * std::log2(sorted.rows + 1));
}

Expr Items::kth_item(const Node& node, const Place& place) {
  const i64 n = graph_[node.operands[0]].shape.rows;
  const Expr reader = column_reader(node.operands[0], place.i, Rep::counter);
  return build_.let(
      build_.call({"kth_item"},
                  {build_.count(n), reader, item(node.operands[1], origin(), Rep::f64)}, Rep::f64),
      4 * static_cast<double>(n) * (4 + std::log2(n)));
}

Expr Items::lanes_results(const Node& node) {
  const Function& function = *node.function;
  build_.program().headers.insert(function.header);
  const Site site{&block_for(node), schedule_.stage_of_operands(node)};
  std::vector<Expr> arguments;
  for (const NodeId id : node.operands) {
    const Node& given = graph_[id];
    arguments.push_back(build_.call(
        {"algebra::matrix"}, {given.constant() ? build_.table(id) : whole(id),
                              build_.count(given.shape.rows), build_.count(given.shape.columns)}));
  }
  const Expr results = build_.array("results", Rep::f64, node.shape.rows, site, site.stage);
  arguments.push_back(results);
  arguments.push_back(build_.array("work", Rep::f64, function.shape.workspace, site, site.stage));
  Builder::add(site, Builder::effect(build_.call({function.spelling}, arguments), function.cost));
  return results;
}

Expr Items::call_results(const Node& node) {
  const Function& function = *node.function;
  build_.program().headers.insert(function.header);
  const Site site{&block_for(node), schedule_.stage_of_operands(node)};
  const std::size_t counters = node.operands.size() - function.shape.takes.size();
  const Expr key = key_for(node, counters);

  std::vector<Expr> arguments;
  for (std::size_t k = counters; k < node.operands.size(); ++k) {
    const NodeId id = node.operands[k];
    const Node& given = graph_[id];
    const Expr rows = build_.count(given.shape.rows);
    const Expr columns = build_.count(given.shape.columns);
    if (function.shape.takes[k - counters] == 'n') {
      arguments.push_back(build_.in_lane(item(id, origin(), Rep::f64)));
    } else if (given.constant()) {
      arguments.push_back(build_.call({"Vector"}, {build_.table(id), rows, columns}));
    } else {
      arguments.push_back(build_.call(
          {"Vector"}, {build_.lane_start(whole(id)), rows, columns, build_.named("lane_count")}));
    }
  }
  const Expr results = build_.array("results", Rep::f64, node.shape.rows, site, site.stage);
  const auto result_at = [&](i64 i) {
    return build_.lane_start(build_.arithmetic("+", results, build_.count(i)));
  };
  const std::size_t place = function.shape.results_place(arguments.size());
  for (std::size_t k = 0; k < function.shape.result_sizes.size(); ++k) {
    const Symbol view =
        function.shape.result_sizes[k] == 0 ? Symbol{"NumberResult"} : symbol("Items", "double");
    arguments.insert(arguments.begin() + static_cast<i64>(place + k),
                     build_.call(view, {result_at(function.shape.start(k))}));
  }
  Builder::add(site, Builder::effect(build_.call(symbol("fill_items", node.shape.rows),
                                                 {results, build_.literal(0)})));

  Block& lanes = build_.inline_block(Block::Kind::each_lane, *site.block);
  if (node.stream != 0) {
    const Expr sample = build_.in_lane(build_.method(build_.named("visit"), "sample"));
    arguments.insert(
        arguments.begin(),
        build_.object("random", {"Random"}, {key, stream_of(node.stream), sample}, {&lanes, 0}, 0));
  }
  const Expr call = build_.call({function.spelling}, arguments);
  Builder::add({&lanes, 0}, function.shape.result_sizes.empty()
                                ? Builder::assign(build_.element(result_at(0), build_.count(0)),
                                                  call, function.cost)
                                : Builder::effect(call, function.cost));
  Builder::add(site, Builder::nested(lanes));
  return results;
}

}  // namespace tombola::loops
