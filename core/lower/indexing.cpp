#include "core/lower/indexing.hpp"

#include <algorithm>
#include <cmath>

#include "core/ir/lookups.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

bool is_zero_or_one(double x) { return x == 0 || x == 1 || std::isnan(x); }

/// Whether the node is seen to take no values but 0 and 1.
bool only_zero_or_one(const Lowering& lowering, NodeId id, int depth = 0) {
  const Graph& graph = lowering.graph();
  const Node& node = graph[id];
  const auto argument = [&](int k) {
    return only_zero_or_one(lowering, node.operands[k], depth + 1);
  };
  if (node.is_boolean() || lowering.binary_inputs.contains(id)) return true;
  if (node.constant()) return std::ranges::all_of(node.value->items, is_zero_or_one);
  if (depth > 6) return false;
  if (node.op == Op::gather || node.op == Op::reshape || node.op == Op::sort) return argument(0);
  if (node.is(Fn::where)) return argument(1) && argument(2);
  if (node.op != Op::map || node.operands.size() > 2) return false;
  for (std::size_t k = 0; k < node.operands.size(); ++k) {
    if (!argument(static_cast<int>(k))) return false;
  }
  // Such as 1 - g, or 1*(x > 0): try every case.
  for (const std::array<double, 2> trial : {std::array{0.0, 0.0}, {0, 1}, {1, 0}, {1, 1}}) {
    std::array<double, 2> x = trial;
    for (std::size_t k = 0; k < node.operands.size(); ++k) {
      const Node& operand = graph[node.operands[k]];
      if (operand.constant() && operand.shape.rank == 0) x[k] = operand.value->items[0];
    }
    if (!is_zero_or_one(node.function->evaluate(x.data()))) return false;
  }
  return true;
}

/// The index with each negative number that is written in it counted from the end.
Formula from_the_end(Formula index, i64 length) {
  if (index.kind == Formula::Kind::number && index.number < 0) index.number += length;
  if (index.kind == Formula::Kind::vector || index.is_operation("..")) {
    for (Formula& part : index.parts) part = from_the_end(part, length);
  }
  return index;
}

/// An index into a selection of `length` items out of `most`, with each negative number that is
/// written in it counted from the end.
Term from_the_end_of_selection(Lowering& lowering, const Formula& written, i64 most,
                               NodeId length) {
  Graph& graph = lowering.graph();
  const auto is_negative = [](const Formula& part) {
    return part.kind == Formula::Kind::number && part.number < 0;
  };
  const auto position = [&](const Formula& part) {
    return from_the_end_of_selection(lowering, part, most, length).node;
  };
  if (written.is_operation("..") &&
      is_negative(written.parts[0]) != is_negative(written.parts[1])) {
    // As in 1..-1, the number of items differs by sample.
    for (const Formula& end : written.parts)
      lowering.whole_number(end, "an end of a range", -0x1p53, 0x1p53);
    const NodeId all = graph.map(Fn::add, {graph.counting(most), position(written.parts[0])});
    return {all, {Axis{nullptr, graph.map(Fn::at_most, {all, position(written.parts[1])})}}};
  }
  Term index = lowering.array(written);
  if (is_negative(written) || (written.is_operation("..") && is_negative(written.parts[0])))
    index.node = graph.map(Fn::add, {index.node, length});
  if (written.kind == Formula::Kind::vector && !index.is_text()) {
    std::vector<NodeId> parts;
    for (const Formula& part : written.parts) parts.push_back(position(part));
    index.node = graph.stack(std::move(parts));
  }
  return index;
}

Labels labels_at(const Labels& labels, const std::vector<double>& positions) {
  if (!labels) return nullptr;
  auto chosen = std::make_shared<std::vector<std::string>>();
  for (const double at : positions) {
    if (!(at >= 0 && at < static_cast<double>(labels->size()))) return nullptr;
    chosen->push_back((*labels)[std::lround(at)]);
  }
  return chosen;
}

Term by_mask(Lowering& lowering, const Term& x, const Term& mask, const Position& position) {
  Graph& graph = lowering.graph();
  if (graph[mask.node].shape != Shape::vector(graph[x.node].shape.rows)) {
    fail(position, "a mask needs a truth value for each item or row: {} cannot select from {}",
         graph[mask.node].shape.described(), graph[x.node].shape.described());
  }
  const Axis axis = lowering.pair_axes(x, 0, mask, 0, position);
  const SharedValue& known = graph[mask.node].value;
  if (known && !axis.mask && !has_nan(*known)) {
    std::vector<double> positions;
    for (std::size_t i = 0; i < known->items.size(); ++i) {
      if (known->items[i] != 0) positions.push_back(static_cast<double>(i));
    }
    lowering.note_fixed(mask.node, position, "the selection");
    return items_at(graph, x, std::move(positions));
  }
  Term result = x.with(x.node);
  result.axes[0] = axis;
  result.axes[0].mask =
      axis.mask ? graph.map(Fn::where, {*axis.mask, mask.node, graph.boolean(false)}) : mask.node;
  return result;
}

NodeId positions_of_labels(Lowering& lowering, const Term& x, const Term& labels,
                           const Position& position) {
  const SharedValue& codes = lowering.node(labels).value;
  if (!x.axes[0].labels || !codes) {
    fail(position,
         "text can index only an axis with labels; to select by text write x[g == \"a\"]");
  }
  const std::vector<std::string>& known = *x.axes[0].labels;
  std::map<std::string_view, double> places;
  for (const std::string& label : known) {
    // A label that occurs twice names no one place.
    const auto [found, added] = places.emplace(label, &label - known.data());
    if (!added) found->second = NAN;
  }
  Value positions{codes->shape, {}};
  for (const double code : codes->items) {
    const std::string label = lowering.texts().text(code);
    const auto found = places.find(label);
    if (found == places.end()) {
      fail(position, "there is no label '{}'{}", printable(label),
           suggestion(label, known, "labels"));
    }
    if (std::isnan(found->second)) fail(position, "the label '{}' is not unique", printable(label));
    positions.items.push_back(found->second);
  }
  return lowering.graph().data(std::move(positions));
}

Term by_position(Lowering& lowering, const Term& x, const Term& index, const Position& position) {
  Graph& graph = lowering.graph();
  const Shape source = graph[x.node].shape;
  const Shape places = graph[index.node].shape;
  if (source.rank + places.rank > 3) fail(position, "a matrix cannot index a matrix");
  if (!lowering.in_manifest() && source.rows > 2 && places == Shape::vector(source.rows) &&
      only_zero_or_one(lowering, index.node)) {
    fail(position,
         "these numbers can only be 0 or 1, so they would pick the first two items again "
         "and again; to select, compare them, as in y[g == 1]");
  }
  const Term packed = compacted(graph, x);
  NodeId at = index.node;
  if (x.axes[0].mask) {
    at = graph.map(Fn::where,
                   {graph.map(Fn::less, {at, length_of(graph, x)}), at, graph.literal(NAN)});
  }
  if ((graph[at].varies || graph[at].carried || graph[at].op == Op::counter) &&
      !graph[at].indexes(source.rows) && !lowering.in_manifest()) {
    const NodeId names_item =
        graph.map(Fn::is_index, {at, graph.literal(static_cast<double>(source.rows))});
    lowering.failures.push_back(
        {graph.map(Fn::logical_not,
                   {graph.map(Fn::logical_or, {names_item, graph.map(Fn::is_nan, {at})})}),
         position, fmt::format("this index was not a whole number from 0 to {}", source.rows - 1)});
  }
  Term result{.node = graph.checked_gather(packed.node, at), .vocabulary = x.vocabulary};
  if (places.rank == 0) {
    result.axes[0] = x.axes[1];
    return result;
  }
  result.axes = {Axis{nullptr, index.axes[0].mask}, source.rank == 2 ? x.axes[1] : index.axes[1]};
  if (graph[at].constant() && places.rank == 1) {
    result.axes[0].labels = labels_at(x.axes[0].labels, graph[at].value->items);
  }
  return result;
}

Term index_rows(Lowering& lowering, const Term& x, const Formula& written) {
  Graph& graph = lowering.graph();
  const i64 length = graph[x.node].shape.rows;
  if (written.kind == Formula::Kind::number) {
    if (written.number >= length || written.number < -length ||
        written.number != std::floor(written.number)) {
      fail(written.position, "there is no item {}: indices here run from 0 to {}",
           number_text(static_cast<double>(written.number)), length - 1);
    }
  }
  const Term index = x.axes[0].mask
                         ? from_the_end_of_selection(lowering, written, length, length_of(graph, x))
                         : lowering.array(from_the_end(written, length));
  if (graph[index.node].is_boolean() && graph[index.node].shape.rank > 0) {
    return by_mask(lowering, x, index, written.position);
  }
  return by_position(
      lowering, x,
      index.is_text() ? Term{positions_of_labels(lowering, x, index, written.position)} : index,
      written.position);
}

}  // namespace

NodeId length_of(Graph& graph, const Term& x) {
  const std::optional<NodeId>& mask = x.axes[0].mask;
  if (!mask) return graph.literal(static_cast<double>(graph[x.node].shape.rows));
  return selected_count(graph, *mask);
}

NodeId filled(Graph& graph, const Term& x, NodeId filler) {
  const std::optional<NodeId>& mask = x.axes[0].mask;
  if (!mask) return x.node;
  return graph.map(Fn::where,
                   {graph[x.node].shape.rank == 2 ? graph.column(*mask) : *mask, x.node, filler});
}

NodeId leading(Graph& graph, i64 n, NodeId count) {
  return graph.map(Fn::less, {graph.counting(n), count});
}

Term compacted(Graph& graph, const Term& x) {
  const std::optional<NodeId>& mask = x.axes[0].mask;
  if (!mask) return x;
  const Shape shape = graph[*mask].shape;
  const NodeId order = graph.order(graph.map(Fn::logical_not, {*mask}));
  Term result = x.with(graph.checked_gather(x.node, order));
  result.axes[0] = {nullptr, leading(graph, shape.rows, length_of(graph, x))};
  return result;
}

Term transposed(Graph& graph, const Term& x) {
  return {graph.transpose(x.node), {x.axes[1], x.axes[0]}, x.vocabulary};
}

Term items_at(Graph& graph, const Term& x, std::vector<double> positions) {
  const Labels labels = labels_at(x.axes[0].labels, positions);
  const Shape shape = Shape::vector(static_cast<i64>(positions.size()));
  Term result = x.with(graph.gather(x.node, graph.data({shape, std::move(positions)})));
  result.axes[0] = {labels, std::nullopt};
  if (const SharedValue& codes = graph[result.node].value; codes && x.is_text()) {
    auto left = std::make_shared<std::set<double>>();
    std::ranges::copy_if(codes->items, std::inserter(*left, left->end()),
                         [](double code) { return !std::isnan(code); });
    result.vocabulary = std::move(left);
  }
  return result;
}

u64 label_key(double item) { return std::isnan(item) ? ~0UL : bits_of(item + 0.0); }

Labels as_labels(const Lowering& lowering, const Term& source, const std::vector<double>& items) {
  // 0.1*3 is written 0.3, unless that would make two labels the same.
  std::set<u64> exact;
  std::set<std::string> short_forms;
  auto labels = std::make_shared<std::vector<std::string>>();
  for (const double x : items) {
    if (source.is_text()) {
      labels->push_back(lowering.texts().text(x));
    } else if (lowering.node(source).is_boolean() && !std::isnan(x)) {
      labels->emplace_back(x != 0 ? "true" : "false");
    } else {
      labels->push_back(x == std::floor(x) || std::isnan(x) ? number_text(x)
                                                            : fmt::format("{:.14g}", x));
      exact.insert(label_key(x));
      short_forms.insert(labels->back());
    }
  }
  if (short_forms.size() < exact.size())
    std::ranges::transform(items, labels->begin(), number_text);
  return labels;
}

Term Lowering::index(const Formula& formula) {
  Term x = lower(formula.parts[0]);
  const std::size_t count = formula.parts.size() - 1;
  if (x.record && count > 0 && formula.parts[1].kind != Formula::Kind::text)
    x = x.record->as_array().value_or(x);
  if (x.record) {
    const Term name = count == 1 ? constant(formula.parts[1], "a field's name") : Term();
    if (!name.is_text() || shape(name).rank != 0) {
      fail(formula.position, "{} is indexed by one name in quotes", x.record->described());
    }
    return x.record->field(texts_->text(node(name).value->items[0]), formula.parts[1].position);
  }
  if (count == 0 || count > static_cast<std::size_t>(shape(x).rank)) {
    fail(formula.position, "{} cannot take {} {}", shape(x).described(), count,
         count == 1 ? "index" : "indices");
  }
  if (node(x).op == Op::state) {
    if (std::optional<Term> item = earlier_item(node(x), array(formula.parts[1]).node))
      return *item;
  }
  Term rows = index_rows(*this, x, formula.parts[1]);
  if (count == 2) {
    if (shape(rows).rank == 1) return index_rows(*this, rows, formula.parts[2]);
    const Term columns = index_rows(*this, transposed(*graph_, rows), formula.parts[2]);
    return shape(columns).rank == 2 ? transposed(*graph_, columns) : columns;
  }
  const auto& [row_axis, column_axis] = x.axes;
  const bool square =
      row_axis.labels && column_axis.labels && *row_axis.labels == *column_axis.labels;
  if (square && node(rows).varies && !node(x).varies && shape(rows) == shape(x) &&
      !rows.is_selection()) {
    fail(formula.position,
         "this matrix has the same labels on rows and columns, so both must be "
         "reordered together: with p: shuffle(0..n-1), write M[p, p]");
  }
  return rows;
}

}  // namespace tombola
