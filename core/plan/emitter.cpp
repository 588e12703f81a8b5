#include "core/plan/emitter.hpp"

#include <fmt/args.h>

#include <algorithm>
#include <cmath>

namespace tombola {
namespace {

using Type = Code::Type;

std::string number_literal(double x) {
  if (std::isnan(x)) return "not_a_number()";
  if (std::isinf(x)) return x > 0 ? "infinity()" : "-infinity()";
  const std::string text = fmt::format("{}", x);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

Scope* deeper(Scope* a, Scope* b) { return a->depth() >= b->depth() ? a : b; }

/// Arithmetic on an index, such as "{} / {}".
Code derived(const Code& index, std::string_view symbol, i64 n) {
  Code result = index;
  result.text = index.type == Type::bits ? fmt::format("({} {} Bits({}))", index.text, symbol, n)
                                         : fmt::format("({} {} {})", index.text, symbol, n);
  return result;
}

bool is_number(const Code& index) {
  return index.text.find_first_not_of("0123456789") == std::string::npos;
}

/// Whether items of the operation are held somewhere, or are other nodes' items.
bool is_access(Op op) {
  return op == Op::constant || op == Op::draw || op == Op::reshape || op == Op::transpose ||
         op == Op::stack || op == Op::call || op == Op::history || op == Op::held;
}

}  // namespace

Emitter::Emitter(const Plan& plan, const Choices& choices, bool enumerating, bool is_pilot)
    : plan_(&plan),
      graph_(&plan.graph),
      choices_(&choices),
      enumerating_(enumerating),
      is_pilot_(is_pilot) {}

Code::Type Emitter::type_of(const Node& node) {
  if (node.truth) return Type::truth;
  return node.wide ? Type::wide : Type::single;
}

std::string Emitter::as(const Code& code, Type type) {
  if (code.type == type) return code.text;
  if (code.type == Type::count && type == Type::bits) return fmt::format("Bits({})", code.text);
  if (code.type == Type::count)
    return as({fmt::format("Wide(double({}))", code.text), Type::wide}, type);
  if (code.type == Type::bits)
    return as({fmt::format("small_to_double({})", code.text), Type::wide}, type);
  if (type == Type::truth) return fmt::format("to_truth({})", code.text);
  if (type == Type::bits) return fmt::format("small_to_bits({})", as(code, Type::wide));
  if (type == Type::count) return fmt::format("i64(lane_of({}, 0))", as(code, Type::wide));
  if (code.type == Type::truth)
    return fmt::format("to_number<{}>({})", type == Type::wide ? "Wide" : "Single", code.text);
  return fmt::format("convert<{}>({})", type == Type::wide ? "double" : "float", code.text);
}

Code Emitter::flat(const Place& place, Shape shape) {
  if (shape.columns == 1) return place.i;
  const Type type =
      place.i.type == Type::bits || place.j.type == Type::bits ? Type::bits : Type::count;
  const std::string row = as(derived(place.i, "*", shape.columns), type);
  return {fmt::format("({} + {})", row, as(place.j, type)), type,
          deeper(place.i.scope, place.j.scope), std::max(place.i.stage, place.j.stage)};
}

Code Emitter::define(Type type, const std::string& expression, const std::vector<Code>& operands,
                     double cost) {
  constexpr std::array names{"Single", "Wide", "Truth", "i64", "Bits"};
  Code code{fresh("v"), type, &scope_for({}, operands)};
  for (const Code& operand : operands) code.stage = std::max(code.stage, operand.stage);
  code.scope->add(
      code.stage,
      fmt::format("const {} {} = {};", names[static_cast<int>(type)], code.text, expression), cost);
  return code;
}

Scope& Emitter::scope_for(const Node& node, const std::vector<Code>& operands) {
  Scope* scope = branches_.empty() ? &root_ : branches_.back();
  for (const Code& operand : operands) scope = deeper(scope, operand.scope);
  for (const int loop : node.loops) scope = deeper(scope, passes_.at(loop)->counter.scope);
  return *scope;
}

std::string Emitter::key_of(NodeId id, const std::string& where) const {
  std::string key = fmt::format("{} {}", id, where);
  for (const int loop : (*graph_)[id].loops) key += fmt::format(" {}", passes_.at(loop)->number);
  return key;
}

int Emitter::stage_of_arguments(const Node& node) {
  int stage = 0;
  for (const NodeId argument : node.arguments) stage = std::max(stage, stage_of(argument));
  return stage;
}

int Emitter::stage_of(NodeId id) {
  if (const auto found = stages_.find(id); found != stages_.end()) return found->second;
  const Node& node = (*graph_)[id];
  if (node.constant()) return 0;
  const int stage = stage_of_arguments(node);
  const bool needs_loop = node.op == Op::reduce || node.op == Op::product || node.op == Op::sort ||
                          node.op == Op::order || node.op == Op::rescue || node.op == Op::held ||
                          (node.op == Op::stack && node.shape.rank == 2);
  return stages_[id] = stage + (needs_loop ? 1 : 0) + (choices_->stored.contains(id) ? 1 : 0);
}

Code Emitter::operand(NodeId id, Shape shape, const Place& place) {
  const Shape own = (*graph_)[id].shape;
  const Code& along = own.rank == 1 && shape.rank == 2 ? place.j : place.i;
  return item(id, {own.rows == 1 ? fixed(0) : along, own.columns == 1 ? fixed(0) : place.j});
}

Code Emitter::item(NodeId id, const Place& place) {
  const Node& node = (*graph_)[id];
  if (node.constant()) return constant_item(id, place);
  const std::string key = key_of(id, place.i.text + " " + place.j.text);
  for (std::size_t k = 0; k <= branches_.size(); ++k) {
    const auto found = known_.find({key, k == 0 ? nullptr : branches_[k - 1]});
    if (found != known_.end()) return found->second;
  }
  std::optional<Code> code;
  if (choices_->stored.contains(id) || node.op == Op::stack || node.op == Op::call ||
      node.op == Op::held) {
    code = read(stored(id), flat(place, node.shape));
  } else {
    code = compute(id, place);
  }
  if (!code) {
    // It cannot be had in this order. This attempt will be thrown away.
    must_store_.insert(id);
    return {"unknown", Type::wide, &root_};
  }
  // A stored node is counted where it is filled.
  if (!choices_->stored.contains(id)) computed_[id] += code->scope->runs();
  return known_[{key, branches_.empty() ? nullptr : branches_.back()}] = *code;
}

std::optional<Code> Emitter::compute(NodeId id, const Place& place) {
  const Node& node = (*graph_)[id];
  switch (node.op) {
    case Op::coordinates:
    case Op::draw:
      return draw_item(id, place);
    case Op::map:
      return map_item(node, place);
    case Op::reduce:
      return reduce_item(id, place);
    case Op::product:
      return product_item(id, place);
    case Op::scan:
      return scan_item(id, place);
    case Op::each:
      return each_item(id, place);
    case Op::rescue:
      return rescue_item(id, place);
    case Op::search:
      return search_item(id, place);
    case Op::gather:
      return gather_item(node, place);
    case Op::sort:
    case Op::order:
      if (place.j.type != Type::count || place.j.stage > 0) return std::nullopt;
      return read(sorted_column(id, place.j), place.i);
    case Op::transpose:
      return item(node.arguments[0], {place.j, place.i});
    case Op::reshape: {
      const Code at = flat(place, node.shape);
      const Shape from = (*graph_)[node.arguments[0]].shape;
      if (from.size() == 1) return item(node.arguments[0], origin());
      if (from.columns == 1) return item(node.arguments[0], {at, fixed(0)});
      return item(node.arguments[0],
                  {derived(at, "/", from.columns), derived(at, "%", from.columns)});
    }
    case Op::step:
      return passes_.at(node.loop)->counter;
    case Op::history: {
      const Pass& pass = *passes_.at(node.loop);
      return read({pass.histories.at(node.detail), Type::wide, pass.counter.scope}, place.i);
    }
    case Op::lag: {
      const Pass& pass = *passes_.at(node.loop);
      return read({pass.lags.at(node.detail), Type::wide, pass.counter.scope},
                  fixed(node.distance - 1));
    }
    default:
      return read(stored(id), flat(place, node.shape));
  }
}

Code Emitter::constant_item(NodeId id, const Place& place) {
  const Node& node = (*graph_)[id];
  const std::vector<double>& items = node.value->items;
  Code at = node.shape.size() == 1 ? fixed(0) : flat(place, node.shape);
  if (node.literal && node.truth && node.shape.size() == 1 && !std::isnan(items[0])) {
    at.text = fmt::format("known(Mask({}))", items[0] != 0);
    at.type = Type::truth;
    return at;
  }
  // A number with few digits fits in a GPU's instruction; it reads others faster as arguments.
  if (node.literal && node.shape.size() == 1 && low32(bits_of(items[0])) == 0) {
    at.text = fmt::format("Wide({})", number_literal(items[0]));
  } else if (at.type == Type::count) {
    at.text = fmt::format("Wide({}[{}])", arguments.numbers(*graph_, id), at.text);
  } else if (node.shape.rank == 2 && node.shape.columns <= 8 && is_number(place.j)) {
    at = row_of_constant(id, place.i);
    at.text += fmt::format(".items[{}]", place.j.text);
  } else {
    at = define(Type::wide, fmt::format("look_up({}, {})", arguments.table(*graph_, id), at.text),
                {at}, 4);
  }
  at.type = Type::wide;
  if (node.truth && !has_nan(*node.value)) {
    at.text = fmt::format("known({} != Wide(0.0))", at.text);
    at.type = Type::truth;
  }
  return at;
}

Code Emitter::index(NodeId id, const Place& place) {
  const Node& node = (*graph_)[id];
  if (node.literal && node.shape.rank < 2) {
    // A range written in the model is an offset, so the compiler can see which items are read.
    const std::vector<double>& items = node.value->items;
    const auto breaks_run = [](double a, double b) { return b != a + 1; };
    if (items.size() == 1) return fixed(std::lround(items[0]));
    if (std::ranges::adjacent_find(items, breaks_run) == items.end()) {
      return items[0] == 0 ? place.i : derived(place.i, "+", std::lround(items[0]));
    }
  }
  Code code = item(id, place);
  if (code.type == Type::count || code.type == Type::bits) return code;
  const bool uniform =
      !node.varies && !node.recurs && place.i.type == Type::count && place.j.type == Type::count;
  const Type type = uniform ? Type::count : Type::bits;
  const bool large = !uniform && node.bound > (i64{1} << 52);
  code.text = large ? fmt::format("large_to_bits({})", as(code, Type::wide)) : as(code, type);
  code.type = type;
  return code;
}

Code Emitter::gather_item(const Node& node, const Place& place) {
  const NodeId source = node.arguments[0];
  const NodeId by = node.arguments[1];
  const Node& from = (*graph_)[source];
  if (from.shape.rank == 2) {
    const bool one_row = (*graph_)[by].shape.rank == 0;
    return item(source, {index(by, one_row ? origin() : Place{place.i, fixed(0)}),
                         one_row ? place.i : place.j});
  }
  if (from.constant() && graph_->is_labelling(by) && place.i.type == Type::count)
    return label_item(by, source, place.i);
  return item(source, {index(by, place), fixed(0)});
}

Code Emitter::map_item(const Node& node, const Place& place) {
  const Function& function = *node.function;
  const Type number = node.wide ? Type::wide : Type::single;
  const bool by_lane = function.has(Function::by_lane);
  if (!function.header.empty()) headers.insert(function.header);
  std::vector<Code> operands;
  fmt::dynamic_format_arg_store<fmt::format_context> texts;
  for (const NodeId argument : node.arguments) {
    const bool chooses = function.name == "where" && (operands.empty() || node.truth);
    operands.push_back(operand(argument, node.shape, place));
    const std::string text =
        as(operands.back(), function.has(Function::takes_truths) || chooses ? Type::truth : number);
    texts.push_back(by_lane ? fmt::format("lane_of({}, lane)", text) : text);
  }
  std::string expression = fmt::vformat(function.code, texts);
  if (by_lane)
    expression = fmt::format("from_lanes<double>([&](int lane) {{ return {}; }})", expression);
  return define(type_of(node), expression, operands, function.cost);
}

std::optional<Code> Emitter::rescue_item(NodeId id, const Place& place) {
  if (place.i.stage > 0 || place.j.stage > 0) return std::nullopt;
  const Node& node = (*graph_)[id];
  const int stage = stage_of_arguments(node);
  const std::string needed =
      as(operand(node.arguments[0], node.shape, place), Type::truth) + ".holds";
  const std::string fast = as(operand(node.arguments[2], node.shape, place), Type::wide);
  Scope& scope = scope_for(node, {place.i, place.j});
  const std::string result = fresh("r");
  scope.add(stage, fmt::format("Wide {} = {};", result, fast), 2);
  Scope& branch = scope.branch(stage, fmt::format("any({})", needed));
  branches_.push_back(&branch);
  const std::string slow = as(operand(node.arguments[1], node.shape, place), Type::wide);
  branches_.pop_back();
  branch.at_end(fmt::format("{0} = select({1}, {2}, {0});", result, needed, slow));
  return Code{result, Type::wide, &scope, stage + 1};
}

double Emitter::item_cost(NodeId id) {
  if (const auto found = costs_.find(id); found != costs_.end()) return found->second;
  const Node& node = (*graph_)[id];
  double cost = 0;
  const bool is_held = node.constant() || choices_->stored.contains(id) || node.shape.rank == 0 ||
                       node.op == Op::stack || node.op == Op::call || node.op == Op::held ||
                       ((node.op == Op::sort || node.op == Op::order) && node.shape.rank == 1);
  if (is_held) return costs_[id] = cost;
  for (const NodeId argument : node.arguments) cost += item_cost(argument);
  if (node.op == Op::map) {
    cost += node.function->cost;
  } else if (node.op == Op::draw) {
    cost = arrangement_of(id).setup.fast.cells == FastPath::Cells::key ? 60 : 0;
  } else if (node.op == Op::gather) {
    cost +=
        (*graph_)[node.arguments[1]].varies && !graph_->is_labelling(node.arguments[1]) ? 5 : 0.5;
  } else if (node.op == Op::reduce || node.op == Op::product) {
    cost = (cost + 1) * static_cast<double>((*graph_)[node.arguments.back()].shape.rows);
  } else if (!is_access(node.op)) {
    cost += 30;
  }
  return costs_[id] = std::min(cost, 1e12);
}

std::set<NodeId> Emitter::more_to_store() {
  if (!must_store_.empty()) return must_store_;
  // Last first, since storing a node spares all that it is made from.
  for (auto entry = computed_.rbegin(); entry != computed_.rend(); ++entry) {
    const auto& [id, count] = *entry;
    const Node& node = (*graph_)[id];
    if (node.shape.rank == 0 || node.shape.size() > most_items ||
        (is_access(node.op) && node.op != Op::draw))
      continue;
    double passes = 1;
    for (const int loop : node.loops) passes *= loop_steps_.at(loop);
    double times = count / passes / static_cast<double>(node.shape.size());
    // Reading one item of a column sorts all of it.
    if (node.op == Op::sort || node.op == Op::order)
      times = sorts_[id] / passes / static_cast<double>(node.shape.columns);
    // A long array is cheaper to compute again a few times than to send to memory.
    const bool worthwhile = node.shape.size() <= 1024 ? times > 1.5 : times > 8;
    if (worthwhile && (times - 1) * item_cost(id) > 4) return {id};
  }
  return {};
}

}  // namespace tombola
