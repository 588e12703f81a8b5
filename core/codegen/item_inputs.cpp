// Coordinates, and the items of arrangements in each of the forms that they are held in.
#include <numeric>

#include "core/codegen/items.hpp"
#include "core/ir/lookups.hpp"

namespace tombola::loops {
namespace {

using Cells = FastPath::Cells;

}  // namespace

Expr Items::stream_of(u32 stream) {
  const Expr own = build_.count(stream);
  return program_->role == Role::pilot ? build_.arithmetic("+", build_.named("pilot_streams"), own)
                                       : own;
}

Expr Items::coordinate_item(const Node& node, const Place& place) {
  const Expr at = flat(place, node.shape);
  if (at->rep == Rep::index) return nullptr;
  reads_coordinates = true;
  const Expr dimension =
      build_.arithmetic("+", at, build_.count(program_->first_dimensions[node.input]));
  Expr point = build_.named("point");
  if (program_->has_paired_coordinates() && dimension->kind == Expression::Kind::literal) {
    const i64 number = std::lround(dimension->number);
    const Expr pair = build_.method(point, "pair", {build_.count(number / 2)});
    const Expr named = remembered({-1, {}, pair, nullptr}, [&] { return build_.let(pair, 40); });
    return build_.let(build_.member(named, number % 2 == 0 ? "first" : "second", Rep::f64), 0);
  }
  if (Block& loop = *at->block; program_->has_paired_coordinates() && loop.counter != nullptr) {
    loop.period = std::lcm(loop.period, 2);
    point = remembered({-1, {}, loop.counter, build_.count(node.input)}, [&] {
      return build_.object("point", {"RandomCoordinates"}, {point}, {loop.parent, loop.stage}, 0);
    });
  }
  return build_.let(build_.element(point, dimension, Rep::f64), 20);
}

Expr Items::streamed_item(const Arrangement& arrangement, Expr at) {
  Block& loop = *at->block;
  if (loop.counter != at) return nullptr;
  loop.period = std::lcm(loop.period, arrangement.setup.fast.period);
  build_.program().headers.insert(arrangement.header);
  const Expr reader = build_.object("reader", {arrangement.implementation},
                                    {build_.of_block("seed"), stream_of(arrangement.stream),
                                     build_.method(build_.named("visit"), "sample")},
                                    {loop.parent, loop.stage}, 0);
  // It is read in every pass, even if only a branch wants it.
  const std::vector<Block*> branches = std::exchange(build_.branches, {});
  const Expr item = build_.let(build_.method(reader, "item", {at}, Rep::index),
                               4 + 32 / static_cast<double>(arrangement.setup.fast.period));
  build_.branches = branches;
  return item;
}

Expr Items::declare_cells(const Arrangement& arrangement, Site site) {
  const FastPath& fast = arrangement.setup.fast;
  Rep rep = fast.cell_bytes == 4 ? Rep::cell32 : (fast.cell_bytes == 2 ? Rep::cell16 : Rep::cell8);
  if (fast.cells == Cells::doubles) rep = Rep::f64;
  const Expr cells = build_.array(
      "cells", rep, fast.cell_count > 0 ? fast.cell_count : arrangement.setup.size, site, 0);
  return cells_[arrangement.node] = cells;
}

Expr Items::cells_of(NodeId id) {
  if (const auto found = cells_.find(id); found != cells_.end()) return found->second;
  const Arrangement& arrangement = graph_.arrangement_of(id);
  const FastPath& fast = arrangement.setup.fast;
  const Expr cells = declare_cells(arrangement, {&build_.root(), 0});
  const double cost =
      fast.cells == Cells::key ? 200 : 12 * static_cast<double>(arrangement.setup.size);
  // Built-in arrangements draw for all lanes at once, and other plugins for one at a time.
  Block& drawing = build_.inline_block(
      fast.draws_lanes ? Block::Kind::plain : Block::Kind::each_lane, build_.root());
  const Expr sample = build_.method(build_.named("visit"), "sample");
  const Expr random =
      build_.object("random", fast.draws_lanes ? symbol("RandomWords", "Word") : Symbol{"Random"},
                    {build_.of_block("seed"), stream_of(arrangement.stream),
                     fast.draws_lanes ? sample : build_.in_lane(sample)},
                    {&drawing, 0}, 0);
  const Expr target = fast.draws_lanes ? cells : build_.call({"Items"}, {build_.lane_start(cells)});
  const Expr draw =
      build_.call_plugin(arrangement, arrangement.implementation + "::draw", {random, target});
  Builder::add({&drawing, 0},
               Builder::effect(draw, fast.cells == Cells::doubles ? 8 * cost : cost));
  Builder::add({&build_.root(), 0}, Builder::nested(drawing));
  return cells;
}

Expr Items::arrangement_item(NodeId id, const Place& place) {
  const Node& node = graph_[id];
  const Arrangement& arrangement = graph_.arrangement_of(id);
  const Expr at = flat(place, node.shape);
  if (arrangement.setup.fast.cells == Cells::none) return streamed_item(arrangement, at);
  const bool by_lane = at->rep == Rep::index;
  const Expr cells = cells_of(id);
  switch (arrangement.setup.fast.cells) {
    case Cells::doubles:
      return read(cells, at);
    case Cells::words:
      return build_.let(
          build_.call({"widen"}, {build_.call({"load_word"}, {build_.element(cells, at)})},
                      Rep::index),
          by_lane ? 5 : 1);
    case Cells::label_masks:
      return by_lane ? nullptr : label_item(id, std::nullopt, at);
    case Cells::key:
    case Cells::none:
      break;
  }
  const Expr value = build_.let(
      build_.call({arrangement.implementation + "::item"},
                  {build_.state(arrangement), cells, build_.as(at, Rep::index)}, Rep::index),
      60);
  return node.range.high < 0x1p52
             ? value
             : build_.let(build_.call({"large_to_double"}, {value}, Rep::f64), 4);
}

Expr Items::held_array(const Node& node) {
  const Site site{&build_.root(), schedule_.stage_of_operands(node)};
  const Site before{build_.program().before, 0};
  const i64 leading = graph_.arrangement_of(node.operands[0]).setup.fast.leading;
  const Expr values = build_.array("held", Rep::f64, node.shape.rows, before, site.stage + 1);
  const Expr watch = build_.object("watch", symbol("Watch", leading), {}, before, 0);
  Block& branch =
      build_.branch(site, build_.method(watch, "sees_change", {cells_of(node.operands[0])}));
  build_.branches.push_back(&branch);
  for (i64 k = 0; k < node.shape.rows; ++k)
    branch.ending.push_back(Builder::assign(build_.element(values, build_.count(k)),
                                            item(node.operands[k + 1], origin(), Rep::f64)));
  build_.branches.pop_back();
  return values;
}

Expr Items::mask_word(NodeId labels, i64 label, Expr word) {
  const Expr start = build_.count(label * ((graph_[labels].shape.rows + 31) / 32));
  return build_.call({"load_word"},
                     {build_.element(cells_of(labels), build_.arithmetic("+", word, start))});
}

Expr Items::set_word(NodeId labels, NodeId set, Expr word) {
  // A set of labels changes, from one label to the next, at some of the masks.
  const i64 count = graph_.arrangement_of(labels).setup.fast.bound;
  const std::vector<double>& chosen = graph_[set].value->items;
  Expr result = build_.call(symbol("constant_word", chosen[count - 1] != 0), {});
  for (i64 label = 0; label + 1 < count; ++label) {
    if (chosen[label] != chosen[label + 1])
      result = build_.arithmetic("^", result, mask_word(labels, label, word));
  }
  return result;
}

Expr Items::subset_sum(const Node& node, const Place& place) {
  if (place.i->rep != Rep::counter) return nullptr;
  build_.program().headers.insert("core/kernel/subset_sums.hpp");
  const i64 n = graph_[node.operands[1]].shape.rows;
  const Expr start =
      build_.arithmetic("*", place.i, build_.count(graph_[node.operands[0]].shape.columns));
  const Expr word = build_.named("w", Rep::counter);
  return build_.let(
      build_.call(symbol("sum_of_subset", n),
                  {build_.arithmetic("+", build_.table(node.operands[0], true), start),
                   build_.closure({word}, set_word(node.operands[1], node.operands[2], word))},
                  Rep::f64),
      static_cast<double>(n));
}

Expr Items::label_item(NodeId labels, std::optional<NodeId> table, Expr at) {
  // The last item has the lowest bit.
  const Expr last = build_.count(graph_[labels].shape.rows - 1);
  const Expr place = build_.call({"u32"}, {build_.arithmetic("-", last, at)}, Rep::counter);
  const Expr word = build_.arithmetic("/", place, build_.count(32));
  const auto bit_of = [&](Expr mask) {
    return build_.call({"test_bit"}, {mask, build_.arithmetic("%", place, build_.count(32))});
  };
  if (table && graph_[*table].literal && graph_[*table].is_boolean() &&
      !graph_[*table].range.may_be_nan)
    return build_.let(
        build_.call({"known"}, {bit_of(set_word(labels, *table, word))}, Rep::boolean), 1);
  const auto value_of = [&](i64 label) {
    return build_.as(
        table ? constant_item(*table, {build_.count(label), build_.count(0)}) : build_.count(label),
        Rep::f64);
  };
  const i64 count = graph_.arrangement_of(labels).setup.fast.bound;
  Expr value = value_of(count - 1);
  for (i64 label = count - 2; label >= 0; --label)
    value = build_.call({"select"},
                        {bit_of(mask_word(labels, label, word)), value_of(label), value}, Rep::f64);
  return build_.let(value, static_cast<double>(count));
}

}  // namespace tombola::loops
