#include "core/lower/lowering.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/lower/array_functions.hpp"
#include "core/lower/manuals.hpp"
#include "core/lower/solvers.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr int deepest = 2000;
constexpr int most_inlined = 200'000;

std::shared_ptr<const std::set<double>> joint_vocabulary(std::span<const Term> terms,
                                                         const Position& position) {
  if (std::ranges::none_of(terms, &Term::is_text)) return nullptr;
  std::set<double> codes;
  for (const Term& term : terms) {
    if (!term.is_text()) fail(position, "text and numbers cannot be mixed here");
    codes.insert(term.vocabulary->begin(), term.vocabulary->end());
  }
  return std::make_shared<const std::set<double>>(std::move(codes));
}

/// Whether two lists of distinct labels have some in common, other than by a shift, as a series and
/// its lag have.
bool are_out_of_step(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  std::map<std::string_view, i64> places;
  for (const std::string& label : a) places.emplace(label, places.size());
  if (places.size() < a.size() || std::set(b.begin(), b.end()).size() < b.size()) return false;
  std::set<i64> shifts;
  for (i64 k = 0; k < std::ssize(b); ++k) {
    if (places.contains(b[k])) shifts.insert(places[b[k]] - k);
  }
  return shifts.size() > 1;
}

}  // namespace

Term Lowering::lower(const Formula& formula) {
  if (depth_ > deepest)
    fail(formula.position, "with its functions written out, this is over {} operations deep",
         with_commas(deepest));
  if (!scope.calls.empty() && ++inlined_ > most_inlined) {
    fail(formula.position,
         "with every call written out, the functions come to over {} operations; use a loop or "
         "vectors",
         with_commas(most_inlined));
  }
  try {
    ++depth_;
    Term term = dispatch(formula);
    --depth_;
    if (!scope.in_manifest) note_origin(formula.position);
    // A solver's own comparisons only steer it, and are no jumps of its result.
    if (scope.solved && !term.record && node(term).is_boolean())
      term.node = graph_->frozen(term.node);
    return term;
  } catch (const BadSize& error) {
    fail(formula.position, "{}", error.cause);
  }
}

Term Lowering::dispatch(const Formula& formula) {
  switch (formula.kind) {
    case Formula::Kind::number:
      return {graph_->literal(static_cast<double>(formula.number))};
    case Formula::Kind::text:
      return text({formula.text}, {});
    case Formula::Kind::name:
      return name(formula);
    case Formula::Kind::operation:
      return operation(formula);
    case Formula::Kind::call:
      return call(formula);
    case Formula::Kind::vector:
      return vector(formula);
    case Formula::Kind::index:
      return index(formula);
    case Formula::Kind::field:
      break;
  }
  const Term owner = lower(formula.parts[0]);
  if (!owner.record)
    fail(formula.position, "only a table, a loop or a function's results have fields");
  return owner.record->field(formula.text, formula.position);
}

Term Lowering::array(const Formula& formula) {
  Term term = lower(formula);
  if (term.record) {
    if (std::optional<Term> value = term.record->as_array()) return *std::move(value);
    std::vector<std::string> names = term.record->names();
    names.resize(std::min<std::size_t>(names.size(), 12));
    fail(formula.position, "this is {}; name one of its fields after a dot: {}",
         term.record->described(), printable(joined(names)));
  }
  return term;
}

Term Lowering::numbers(const Formula& formula) {
  Term term = array(formula);
  if (term.is_text()) {
    fail(formula.position, "this is text, such as '{}', where numbers are needed",
         term.vocabulary->empty() ? "" : printable(texts_->text(*term.vocabulary->begin())));
  }
  return term;
}

Term Lowering::whole_array(const Formula& formula, std::string_view what) {
  Term term = array(formula);
  if (term.is_selection()) {
    fail(formula.position,
         "{} cannot be a selection whose length differs by sample; reduce it "
         "with sum, mean or the like, or keep every item with where(condition, x, 0)",
         what);
  }
  return term;
}

Term Lowering::numeric_array(const Formula& formula, std::string_view what) {
  Term term = numbers(formula);
  return term.is_selection() ? whole_array(formula, what) : term;
}

void Lowering::note_origin(const Position& position) {
  if (graph_->has_parameters()) origins_.emplace(graph_->size(), position);
}

Position Lowering::origin_of(NodeId id) const {
  const auto found = origins_.upper_bound(id);
  return found == origins_.end() ? Position() : found->second;
}

void Lowering::note_fixed(NodeId id, const Position& position, std::string_view what) {
  if ((*graph_)[id].may_move) fixed.push_back({id, position, std::string(what)});
}

Term Lowering::constant(const Formula& formula, std::string_view what) {
  Term term = known(formula, what);
  note_fixed(term.node, formula.position, what);
  return term;
}

Term Lowering::known(const Formula& formula, std::string_view what) {
  Term term = whole_array(formula, what);
  if (!node(term).constant()) {
    fail(formula.position, "{} must be known before the run, but this depends on {}", what,
         node(term).varies ? "something random" : "the step of a loop");
  }
  return term;
}

i64 Lowering::whole_number(const Formula& formula, std::string_view what, double least,
                           double most) {
  const Term term = constant(formula, what);
  const bool single = shape(term).rank == 0 && !term.is_text();
  const double x = single ? node(term).value->items[0] : NAN;
  if (!(x >= least && x <= most && x == std::floor(x))) {
    fail(formula.position, "{} must be a whole number from {} to {}, not {}", what,
         number_text(least), number_text(most), single ? number_text(x) : shape(term).described());
  }
  return std::lround(x);
}

Term Lowering::lower_manifest(std::string_view text, const Bindings& bindings,
                              const Position& position) {
  Lowering inner(*graph_, *texts_, *environment);
  inner.scope = {.bindings = bindings, .in_manifest = true};
  const Graph::DoublePrecision in_double(*graph_);
  Term term = inner.array(parse_formula_at(text, position));
  std::ranges::move(inner.fixed, std::back_inserter(fixed));
  return term;
}

Term Lowering::text(const std::vector<std::string>& texts, Shape shape) {
  Value value{shape, {}};
  for (const std::string& one : texts) value.items.push_back(texts_->code(one));
  auto vocabulary =
      std::make_shared<const std::set<double>>(value.items.begin(), value.items.end());
  if (shape.rank > 0) return {.node = graph_->data(std::move(value)), .vocabulary = vocabulary};
  // One label is one node, so that two selections by g == "a" are known to pair.
  const auto [found, is_new] = labels_.emplace(texts[0], -1);
  if (is_new) found->second = graph_->data(std::move(value));
  return {.node = found->second, .vocabulary = vocabulary};
}

Term Lowering::name(const Formula& formula) {
  const std::string& name = formula.text;
  if (const auto found = scope.bindings.find(name); found != scope.bindings.end())
    return found->second;
  if (!scope.in_manifest) {
    if (std::optional<Term> term = environment->lookup(name)) return *std::move(term);
  }
  if (name == "pi") return {graph_->literal(std::numbers::pi)};
  if (name == "inf") return {graph_->literal(HUGE_VAL)};
  if (name == "true" || name == "false") return {graph_->boolean(name == "true")};
  environment->refuse_misplaced(formula);
  std::vector<std::string> known = environment->names();
  for (const auto& binding : scope.bindings) known.push_back(binding.first);
  known.insert(known.end(), {"pi", "inf", "true", "false"});
  const std::string advice = name == "e" ? "; write exp(1)" : suggestion(name, known);
  fail(formula.position, "unknown name '{}'{}", name,
       advice.empty() ? "; define it in data, inputs or model, or quote it if it is text" : advice);
}

Term Lowering::vector(const Formula& formula) {
  if (formula.parts.empty()) fail(formula.position, "a vector needs at least one item");
  const auto is_number = [](const Formula& part) { return part.kind == Formula::Kind::number; };
  if (std::ranges::all_of(formula.parts, is_number)) {
    Value value{Shape::vector(static_cast<i64>(formula.parts.size())), {}};
    for (const Formula& part : formula.parts)
      value.items.push_back(static_cast<double>(part.number));
    return {graph_->literal(std::move(value))};
  }
  std::vector<Term> items;
  std::vector<NodeId> nodes;
  for (const Formula& part : formula.parts) {
    items.push_back(whole_array(part, "an item of a vector"));
    nodes.push_back(items.back().node);
    if (shape(items.back()).rank == 2) fail(part.position, "arrays have at most two axes");
    if (shape(items.back()) != shape(items[0])) {
      fail(part.position, "this item is {}, but the first is {}", shape(items.back()).described(),
           shape(items[0]).described());
    }
  }
  Term result{.node = graph_->stack(nodes),
              .vocabulary = joint_vocabulary(items, formula.position)};
  for (const Term& row : items) {
    if (shape(row).rank == 1) result.axes[1] = pair_axes(result, 1, row, 0, formula.position);
  }
  return result;
}

void Lowering::note_pairing(NodeId id, const Labels& labels) {
  const Node& vector = (*graph_)[id];
  if (!vector.varies || vector.shape != Shape::vector(static_cast<i64>(labels->size()))) return;
  if (!paired_labels_.emplace(id, labels).second || vector.op != Op::map) return;
  for (const NodeId argument : vector.operands) note_pairing(argument, labels);
}

Labels Lowering::paired_labels(NodeId id) const {
  const auto found = paired_labels_.find(id);
  return found == paired_labels_.end() ? nullptr : found->second;
}

Axis Lowering::pair_axes(const Term& a, int a_axis, const Term& b, int b_axis,
                         const Position& position) {
  const auto length = [&](const Term& term, int axis) {
    return axis == 0 ? shape(term).rows : shape(term).columns;
  };
  const Axis& first = a.axes[a_axis];
  const Axis& second = b.axes[b_axis];
  if (length(a, a_axis) != length(b, b_axis)) return length(a, a_axis) == 1 ? second : first;
  if (first.mask != second.mask) {
    fail(position,
         "these cannot be paired item by item: a selection that depends on inputs pairs "
         "only with one made by the same condition");
  }
  if (first.labels && second.labels && *first.labels != *second.labels) {
    std::vector<std::string> sorted_first = *first.labels;
    std::vector<std::string> sorted_second = *second.labels;
    std::ranges::sort(sorted_first);
    std::ranges::sort(sorted_second);
    if (sorted_first != sorted_second) {
      if (!in_manifest() && are_out_of_step(*first.labels, *second.labels))
        warnings.insert(
            diagnostic(position, "warning",
                       "these share some labels, at other places, and are paired by position; "
                       "select the same labels from both, as in x[[\"a\", \"b\"]]"));
      return {nullptr, first.mask};
    }
    const auto [one, other] = std::ranges::mismatch(*first.labels, *second.labels);
    fail(position,
         "these have the same labels in another order, so '{0}' would be paired with "
         "'{1}'; reorder one by its labels, as in x[[\"{0}\", ...]], or in its file",
         printable(*one), printable(*other));
  }
  if (first.labels && !second.labels) note_pairing(b.node, first.labels);
  if (second.labels && !first.labels) note_pairing(a.node, second.labels);
  return first.labels ? first : second;
}

Term Lowering::apply(const Function& function, const std::vector<Term>& arguments,
                     const Position& position) {
  Shape common;
  std::vector<NodeId> nodes;
  for (const Term& argument : arguments) {
    const std::optional<Shape> both = broadcast_shape(common, shape(argument));
    if (!both) {
      fail(position, "the shapes do not fit: {} and {}{}", common.described(),
           shape(argument).described(),
           common.rank + shape(argument).rank == 3 ? "; column(v) pairs a vector with rows" : "");
    }
    common = *both;
    nodes.push_back(argument.node);
  }
  Term result{graph_->map(function, std::move(nodes))};
  for (int axis = 0; axis < common.rank; ++axis) {
    // The longest operand so far along this axis, and which of its axes that is.
    std::optional<std::pair<Term, int>> leader;
    for (const Term& argument : arguments) {
      const int own = axis - (common.rank - shape(argument).rank);
      if (own < 0) continue;
      result.axes[axis] = leader ? pair_axes(leader->first, leader->second, argument, own, position)
                                 : argument.axes[own];
      if (!leader || (own == 0 ? shape(argument).rows : shape(argument).columns) != 1) {
        leader.emplace(argument, own);
      }
      leader->first.axes[leader->second] = result.axes[axis];
    }
  }
  if (function.id == Fn::where) {
    result.vocabulary = joint_vocabulary(std::span(arguments).subspan(1), position);
  }
  return result;
}

Term Lowering::range(const Formula& formula) {
  const i64 first = whole_number(formula.parts[0], "the start of a range", -0x1p53, 0x1p53);
  const i64 last = whole_number(formula.parts[1], "the end of a range", -0x1p53, 0x1p53);
  if (last < first - 1) fail(formula.position, "a range ascends, but this is {}..{}", first, last);
  const NodeId start = lower(formula.parts[0]).node;
  const NodeId counting = graph_->counting(last - first + 1);
  return {first == 0 && (*graph_)[start].literal ? counting
                                                 : graph_->map(Fn::add, {counting, start})};
}

Term Lowering::equality(const Term& a, const Term& b, const Position& position) {
  if (a.is_text() != b.is_text()) {
    fail(position,
         "this compares text with numbers, which are never equal; quote a label, as in "
         "g == \"1\", or leave the quotes off a number");
  }
  if (a.is_text() && !a.vocabulary->empty() && !b.vocabulary->empty() &&
      std::ranges::none_of(*a.vocabulary,
                           [&](double code) { return b.vocabulary->contains(code); })) {
    const bool a_is_label = a.vocabulary->size() < b.vocabulary->size();
    const std::string label = texts_->text(*(a_is_label ? a : b).vocabulary->begin());
    std::vector<std::string> labels;
    for (const double code : *(a_is_label ? b : a).vocabulary) labels.push_back(texts_->text(code));
    fail(position, "the label '{}' never occurs here{}", printable(label),
         suggestion(label, labels, "labels"));
  }
  return apply(item_function(Fn::equal), {a, b}, position);
}

Term Lowering::operation(const Formula& formula) {
  const std::string& symbol = formula.text;
  const Position& position = formula.position;
  if (symbol == "..") return range(formula);
  if (symbol == "==" || symbol == "!=") {
    const Term first = array(formula.parts[0]);
    const Term equal = equality(first, array(formula.parts[1]), position);
    return symbol == "==" ? equal : equal.with(graph_->map(Fn::logical_not, {equal.node}));
  }
  const Term a = numbers(formula.parts[0]);
  if (formula.parts.size() == 1) {
    return a.with(graph_->map(symbol == "-" ? Fn::negative : Fn::logical_not, {a.node}));
  }
  const Term b = numbers(formula.parts[1]);
  if (symbol == "@") return matrix_product(*this, a, b, position);
  if (symbol == ">") return apply(item_function(Fn::less), {b, a}, position);
  if (symbol == ">=") return apply(item_function(Fn::at_most), {b, a}, position);
  return apply(*find_item_function(symbol), {a, b}, position);
}

Term Lowering::call(const Formula& formula) {
  if (!scope.in_manifest) {
    if (std::optional<Term> term = environment->call(formula)) return *std::move(term);
  }
  if (scope.solved && formula.text == "f") return scope.solved(formula);
  if (formula.text == "each") return lower_loop({{"", &formula}}).front();
  if (formula.text == "root") return lower_root(*this, formula);
  if (formula.text == "integral") return lower_integral(*this, formula);
  for (const ArrayFunction& function : array_functions()) {
    if (function.name != formula.text || (function.summary.empty() && !scope.in_manifest)) continue;
    return function.lower(*this, formula);
  }
  if (const Function* const function = find_item_function(formula.text);
      function != nullptr && (scope.in_manifest || function->has(Function::callable))) {
    const Arguments arguments(formula, function->parameters);
    std::vector<Term> terms;
    for (const std::string_view parameter : split(function->parameters, ',')) {
      terms.push_back(numbers(arguments[std::string(trimmed(parameter))]));
    }
    return apply(*function, terms, formula.position);
  }
  environment->refuse_misplaced(formula);
  std::vector<std::string> known = environment->function_names();
  for (const FunctionManual& manual : function_manuals()) known.push_back(manual.name);
  fail(formula.position, "unknown function '{}'{}", formula.text,
       formula.text == "ln" ? "; did you mean 'log'?" : suggestion(formula.text, known));
}

}  // namespace tombola
