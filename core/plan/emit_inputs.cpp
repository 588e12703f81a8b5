// Coordinates, and the items of arrangements in each of the forms that they are held in.
#include <algorithm>

#include "core/plan/emitter.hpp"
#include "core/support/text.hpp"
#include "tombola/random.hpp"

namespace tombola {
namespace {

using Type = Code::Type;
using Cells = FastPath::Cells;

}  // namespace

const Arrangement& Emitter::arrangement_of(NodeId draw) const {
  return *std::ranges::find(plan_->arrangements, draw, &Arrangement::draw);
}

std::string Emitter::cells_of(const Arrangement& arrangement) {
  return fmt::format("cells{}", arrangement.stream - first_input_stream);
}

std::string Emitter::declare_cells(const Arrangement& arrangement) {
  headers.insert(arrangement.header);
  const Setup& setup = arrangement.setup;
  const i64 count = setup.fast.cell_count > 0 ? setup.fast.cell_count : setup.size;
  return setup.fast.cells == Cells::doubles
             ? declare_array("Wide", cells_of(arrangement), count, 8)
             : declare_array("Lanes<u32>", cells_of(arrangement), count, 4);
}

Code Emitter::drawn_cells(const Arrangement& arrangement) {
  const Code cells{cells_of(arrangement), Type::wide, &root_};
  if (enumerating_ || !known_.try_emplace({cells.text, nullptr}, cells).second) return cells;
  const FastPath& fast = arrangement.setup.fast;
  const std::string stream =
      fmt::format("{}{}", is_pilot_ ? "pilot_streams + " : "", arrangement.stream);
  const std::string target =
      fast.draws_lanes ? cells.text : fmt::format("Items(lane_start({}, lane))", cells.text);
  const std::string call =
      fmt::format("{}::draw({})", arrangement.implementation,
                  arguments.call_arguments(*graph_, arrangement, "random, " + target));
  const double cost =
      fast.cells == Cells::key ? 200 : 12 * static_cast<double>(arrangement.setup.size);
  root_.add(0, declare_cells(arrangement));
  if (fast.draws_lanes) {
    root_.add(0,
              fmt::format("{{ RandomWords<Word> random(block.seed, {}, visit.sample()); {}; }}",
                          stream, call),
              cost);
  } else {
    root_.add(0,
              fmt::format(
                  "for (int lane = 0; lane < lane_count; ++lane) {{ Random random(block.seed, {}, "
                  "lane_of(visit.sample(), lane)); {}; }}",
                  stream, call),
              8 * cost);
  }
  return cells;
}

Code Emitter::held(NodeId id) {
  const Node& node = (*graph_)[id];
  const int stage = stage_of_arguments(node);
  Code values{fresh("held"), Type::wide, &root_, stage + 1};
  const std::string watch = fresh("watch");
  lasting.push_back(fmt::format("Wide {}[{}];", values.text, node.shape.rows));
  lasting.push_back(fmt::format("Watch<{}> {};", node.detail, watch));
  Scope& branch = root_.branch(
      stage, fmt::format("{}.sees_change({})", watch, cells_of(arrangement_of(node.arguments[0]))));
  branches_.push_back(&branch);
  for (i64 k = 0; k < node.shape.rows; ++k) {
    branch.at_end(fmt::format("{}[{}] = {};", values.text, k,
                              as(item(node.arguments[k + 1], origin()), Type::wide)));
  }
  branches_.pop_back();
  return values;
}

std::string Emitter::mask_word(NodeId draw, i64 label, const std::string& word) {
  const Arrangement& arrangement = arrangement_of(draw);
  return fmt::format("load_word({}[{} + {}])", drawn_cells(arrangement).text,
                     label * ((arrangement.setup.size + 31) / 32), word);
}

std::string Emitter::set_word(NodeId draw, NodeId set, const std::string& word) {
  // A set of labels changes, from one label to the next, at some of the masks.
  const i64 labels = arrangement_of(draw).setup.fast.bound;
  const std::vector<double>& chosen = (*graph_)[set].value->items;
  std::vector<std::string> masks{chosen[labels - 1] != 0 ? "~Word(0)" : "Word(0)"};
  for (i64 label = 0; label + 1 < labels; ++label) {
    if (chosen[label] != chosen[label + 1]) masks.push_back(mask_word(draw, label, word));
  }
  return joined(masks, " ^ ");
}

Code Emitter::subset_sum(const SubsetProduct& product, const Code& row) {
  const Value& data = *(*graph_)[product.data].value;
  const i64 n = (*graph_)[product.labelling].shape.rows;
  const i64 size = subset_table_size(n);
  const auto [table, is_new] = subset_tables_.try_emplace(product.data);
  if (is_new) {
    const i64 sums = data.shape.size() / n;
    const auto [numbers, text] = arguments.aligned_table(sums * size);
    for (i64 k = 0; k < sums; ++k)
      fill_subset_table(std::span(data.items).subspan(k * n, n), numbers.subspan(k * size, size));
    table->second = text;
  }
  headers.insert("core/kernel/subset_sums.hpp");
  return define(
      Type::wide,
      fmt::format("sum_of_subset<{}>({} + {} * {}, [&](int w) {{ return {}; }})", n, table->second,
                  row.text, size, set_word(product.labelling, product.set, "w")),
      {row}, static_cast<double>(n));
}

/// Item `at` of table[draw] for a draw held as masks; without a table, of the draw itself.
Code Emitter::label_item(NodeId draw, NodeId table, const Code& at) {
  const Arrangement& arrangement = arrangement_of(draw);
  const i64 labels = arrangement.setup.fast.bound;
  const std::string bit = fmt::format("u32({} - {})", arrangement.setup.size - 1, at.text);
  const std::string word = bit + " / 32";
  if (table >= 0 && (*graph_)[table].literal && (*graph_)[table].truth) {
    return define(Type::truth,
                  fmt::format("known(test_bit({}, {} % 32))", set_word(draw, table, word), bit),
                  {at}, 1);
  }
  const auto value = [&](i64 label) {
    return as(table >= 0 ? constant_item(table, {fixed(label), fixed(0)}) : fixed(label),
              Type::wide);
  };
  std::string text = value(labels - 1);
  for (i64 label = labels - 2; label >= 0; --label) {
    text = fmt::format("select(test_bit({}, {} % 32), {}, {})", mask_word(draw, label, word), bit,
                       value(label), text);
  }
  return define(Type::wide, text, {at}, static_cast<double>(labels));
}

std::optional<Code> Emitter::draw_item(NodeId id, const Place& place) {
  const Node& node = (*graph_)[id];
  const Code at = flat(place, node.shape);
  const bool by_lane = at.type == Type::bits;
  if (node.op == Op::coordinates) {
    if (by_lane) return std::nullopt;
    uses_coordinates = true;
    return define(Type::wide,
                  fmt::format("point[{} + {}]", plan_->first_dimensions[node.detail], at.text),
                  {at}, 20);
  }
  const Arrangement& arrangement = arrangement_of(id);
  const Code cells = drawn_cells(arrangement);
  switch (arrangement.setup.fast.cells) {
    case Cells::doubles:
      return read(cells, at);
    case Cells::words:
      return define(Type::bits,
                    by_lane ? fmt::format("widen(load_word(gather({}, {})))", cells.text, at.text)
                            : fmt::format("widen(load_word({}[{}]))", cells.text, at.text),
                    {at}, by_lane ? 5 : 1);
    case Cells::label_masks:
      return by_lane ? std::nullopt : std::optional(label_item(id, -1, at));
    case Cells::key:
      break;
  }
  Code item = define(Type::bits,
                     fmt::format("{}::item({}, {}, {})", arrangement.implementation,
                                 arguments.state(arrangement), cells.text, as(at, Type::bits)),
                     {at}, 60);
  if (node.bound <= (i64{1} << 52)) return item;
  return define(Type::wide, fmt::format("large_to_double({})", item.text), {item}, 4);
}

}  // namespace tombola
