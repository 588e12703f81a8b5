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

Expr Items::key_for(const Node& node, std::size_t count) {
  Expr key = build_.of_block("seed");
  for (std::size_t k = 0; k < count; ++k) {
    const Expr next = build_.call({"step_key"}, {key, item(node.operands[k], origin())});
    key = remembered({-1, {}, next, nullptr}, [&] { return build_.let(next, 10); });
  }
  return key;
}

Expr Items::sampled_point() {
  const Prepared& sampler = *program_->sampler;
  const Expr block = build_.named("block");
  const Expr visit = build_.named("visit");
  if (program_->role == Role::pilot) {
    return build_.call(
        {"RandomCoordinates"},
        {build_.of_block("seed"), build_.named("pilot_streams"), build_.method(visit, "sample")});
  }
  if (sampler.setup.fast.type.empty() ||
      (schedule_.shares_samples && program_->points != Points::random)) {
    const std::vector place{build_.named("p"), build_.named("d", Rep::counter)};
    const Expr coordinate = build_.call_plugin(sampler, sampler.scope + "::coordinate", place);
    return build_.call({"ScalarCoordinates"}, {block, visit, build_.closure(place, coordinate)});
  }
  build_.program().headers.insert(sampler.header);
  const Expr walker =
      build_.object("sampler", {sampler.implementation}, {build_.state(sampler), block},
                    {build_.program().before, 0}, 0);
  return build_.method(walker, "next", {visit});
}

void Items::declare_point() {
  if (!reads_coordinates_) return;
  Builder::add({&build_.root(), -1}, {.kind = Statement::Kind::variable,
                                      .target = build_.named("point"),
                                      .value = sampled_point()});
}

Expr Items::paired_coordinate(Expr source, Expr pair, bool is_first) {
  const Expr both = build_.method(source, "pair", {pair});
  const Expr named =
      remembered({-1, {}, both, nullptr}, [&] { return build_.let_first(both, pair, 40); });
  return build_.let(build_.member(named, is_first ? "first" : "second", Rep::f64), 0);
}

Expr Items::stepped_coordinate(Expr source, Expr dimension, int input) {
  if (Block& loop = *dimension->block; loop.kind == Block::Kind::loop) {
    loop.period = std::lcm(loop.period, 2);
    const Expr own = build_.arithmetic("+", loop.counter, build_.count(input));
    source = remembered({-1, {}, source, own}, [&] {
      return build_.object("point", {"RandomCoordinates"}, {source}, {loop.parent, loop.stage}, 0);
    });
  }
  return build_.let_first(build_.element(source, dimension, Rep::f64), dimension, 20);
}

Expr Items::coordinate_item(const Node& node, const Place& place) {
  const Expr at = flat(place, node.shape);
  if (at->rep == Rep::index) return nullptr;
  if (node.stream != 0) return fresh_coordinate(node, at);
  reads_coordinates_ = true;
  const Expr point = build_.named("point");
  const Expr dimension =
      build_.arithmetic("+", at, build_.count(program_->first_dimensions[node.input]));
  if (!program_->has_paired_coordinates())
    return build_.let(build_.element(point, dimension, Rep::f64), 20);
  if (dimension->kind != Expression::Kind::literal)
    return stepped_coordinate(point, dimension, node.input);
  const i64 number = std::lround(dimension->number);
  return paired_coordinate(point, build_.count(number / 2), number % 2 == 0);
}

Expr Items::given_item(const Node& node, const Place& place) {
  if (common_.given_table == nullptr) {
    common_.given_table = build_.new_table();
    build_.program().kernel.given_table = std::lround(common_.given_table->number);
  }
  const Expr column = build_.arithmetic("+", flat(place, node.shape), build_.count(node.slot));
  return build_.let(
      build_.call({"given_number"},
                  {common_.given_table, build_.named("visit"), build_.as(column, Rep::index)},
                  Rep::f64),
      4);
}

/// The innermost loop's steps follow one another in the stream, and the other loops change its key.
Expr Items::fresh_coordinate(const Node& node, Expr at) {
  const Expr step = item(node.operands.back(), origin());
  const std::vector arguments{key_for(node, node.operands.size() - 1), stream_of(node.stream),
                              build_.method(build_.named("visit"), "sample")};
  const Expr source = remembered({-1, {}, step, arguments[1]}, [&] {
    return build_.object("point", {"RandomCoordinates"}, arguments,
                         {step->block->parent, step->block->stage}, 0);
  });
  if (graph_.paired_streams.contains(node.stream))
    return paired_coordinate(source, step, node.slot == 0);
  if (node.shape.size() == 1) return stepped_coordinate(source, step, 0);
  const Expr first_pair = build_.arithmetic("*", build_.call({"i64"}, {step}, Rep::counter),
                                            build_.count((node.shape.size() + 1) / 2));
  if (at->kind == Expression::Kind::literal) {
    const i64 number = std::lround(at->number);
    return paired_coordinate(source, build_.arithmetic("+", first_pair, build_.count(number / 2)),
                             number % 2 == 0);
  }
  return stepped_coordinate(
      source, build_.arithmetic("+", build_.arithmetic("*", first_pair, build_.count(2)), at), 0);
}

Expr Items::streamed_item(NodeId id, Expr at) {
  const Node& node = graph_[id];
  const Arrangement& arrangement = graph_.arrangement_of(id);
  // One number in a loop is the next item at each of that loop's steps.
  const std::size_t keys = node.operands.size() - (node.shape.rank == 0 ? 1 : 0);
  if (node.shape.rank == 0) at = item(node.operands.back(), origin());
  Block& loop = *at->block;
  if (loop.counter != at || (node.shape.rank > 0 && block_for(node).depth >= loop.depth))
    return nullptr;
  loop.period = std::lcm(loop.period, arrangement.setup.fast.period);
  build_.program().headers.insert(arrangement.header);
  std::vector<Expr> operands{key_for(node, keys), stream_of(arrangement.stream),
                             build_.method(build_.named("visit"), "sample")};
  if (!arrangement.setup.state.empty())
    operands.insert(operands.begin(), build_.state(arrangement));
  const Expr reader =
      build_.object("reader", {arrangement.implementation}, operands, {loop.parent, loop.stage}, 0);
  // It is read in every pass, even if only a branch wants it.
  const std::vector<Block*> branches = std::exchange(build_.branches, {});
  const Expr item = build_.let(
      build_.method(reader, "item", {at}, arrangement.gives_normals ? Rep::f32 : Rep::index),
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
  return cells_[key_of(arrangement.node, nullptr, nullptr)] = cells;
}

Expr Items::cells_of(NodeId id) {
  if (const auto found = cells_.find(key_of(id, nullptr, nullptr)); found != cells_.end())
    return found->second;
  const Arrangement& arrangement = graph_.arrangement_of(id);
  const FastPath& fast = arrangement.setup.fast;
  // They are drawn outside any branch, so that all their readers share them.
  const std::vector<Block*> branches = std::exchange(build_.branches, {});
  const Site site{&block_for(graph_[id]), 0};
  const Expr key = key_for(graph_[id], graph_[id].operands.size());
  build_.branches = branches;
  const Expr cells = declare_cells(arrangement, site);
  const double cost =
      fast.cells == Cells::key ? 200 : 12 * static_cast<double>(arrangement.setup.size);
  // Built-in arrangements draw for all lanes at once, and other plugins for one at a time.
  Block& drawing = build_.inline_block(
      fast.draws_lanes ? Block::Kind::plain : Block::Kind::each_lane, *site.block);
  const Expr sample = build_.method(build_.named("visit"), "sample");
  const Expr random = build_.object(
      "random", fast.draws_lanes ? symbol("RandomWords", "Word") : Symbol{"Random"},
      {key, stream_of(arrangement.stream), fast.draws_lanes ? sample : build_.in_lane(sample)},
      {&drawing, 0}, 0);
  const Expr target = fast.draws_lanes ? cells : build_.call({"Items"}, {build_.lane_start(cells)});
  const Expr draw =
      build_.call_plugin(arrangement, arrangement.implementation + "::draw", {random, target});
  Builder::add({&drawing, 0},
               Builder::effect(draw, fast.cells == Cells::doubles ? 8 * cost : cost));
  Builder::add(site, Builder::nested(drawing));
  return cells;
}

Expr Items::arrangement_item(NodeId id, const Place& place) {
  const Node& node = graph_[id];
  const Arrangement& arrangement = graph_.arrangement_of(id);
  const Expr at = flat(place, node.shape);
  if (arrangement.setup.fast.cells == Cells::none) return streamed_item(id, at);
  const bool by_lane = at->rep == Rep::index;
  const Expr cells = cells_of(id);
  switch (arrangement.setup.fast.cells) {
    case Cells::doubles:
      return read(cells, at, node.shape.size());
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
