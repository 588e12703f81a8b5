#include "core/front/outputs/outputs.hpp"

#include <algorithm>

#include "core/front/outputs/catalogue.hpp"
#include "core/front/outputs/derivative.hpp"
#include "core/lower/manuals.hpp"
#include "core/passes/passes.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Whether a call can only be a reducer, as probability(x) is, and mean(x) is not.
bool only_reduces(const Formula& call) {
  if (call.kind != Formula::Kind::call || find_reducer(call.text) == nullptr) return false;
  const auto is_reducers_own = [](const Formula& part) {
    return part.keyword == "where" || part.keyword == "control";
  };
  return std::ranges::count(function_manuals(), call.text, &FunctionManual::name) == 0 ||
         std::ranges::any_of(call.parts, is_reducers_own);
}

/// Whether a node changes with the estimates only by jumps, as an argmax does.
bool only_jumps(const Graph& graph, NodeId root) {
  std::set<NodeId> smooth;
  for (const NodeId id : graph.reachable({root})) {
    const Node& node = graph[id];
    if (node.constant() || (node.is_whole() && node.op != Op::loop)) continue;
    std::span operands(node.operands);
    if (node.is(Fn::where)) operands = operands.subspan(1);
    if (node.op == Op::gather) operands = operands.first(1);
    if (node.op == Op::estimate ||
        std::ranges::any_of(operands, [&](NodeId x) { return smooth.contains(x); }))
      smooth.insert(id);
  }
  return graph[root].varies && !smooth.contains(root);
}

}  // namespace

Outputs::Outputs(Model& model)
    : model_(model),
      plan_(*model.planning.plan),
      lowering_(model.lowering),
      entries_(plan_.experiment.outputs) {
  for (const Entry& entry : entries_) places_.emplace(entry.name, places_.size());
}

bool Outputs::is_outside() const {
  // A solver's formula counts as call 0, and stands where it was written.
  return !in_reducer_ &&
         std::ranges::count(lowering_.scope.calls, 0U) == std::ssize(lowering_.scope.calls);
}

bool Outputs::is_derivative(const Formula& call) const {
  return call.is_call("derivative") && !model_.function_section(call.text) &&
         plan_.registry->find(call.text) == nullptr;
}

bool Outputs::differs_by_sample(const Variable& variable) const {
  if (variable.term.record) return variable.section != Variable::Section::data;
  return plan_.graph[variable.term.node].varies || variable.term.is_selection();
}

void Outputs::add_reads(const Formula& formula, Reads& reads) const {
  if (only_reduces(formula) || is_derivative(formula)) {
    reads.results = true;
  } else if (formula.kind == Formula::Kind::name && !lowering_.is_bound(formula.text)) {
    const Variable* const variable = model_.find(formula.text);
    const bool is_built_in = formula.text == "pi" || formula.text == "inf";
    reads.samples = reads.samples || (variable != nullptr && differs_by_sample(*variable));
    reads.results =
        reads.results || (variable == nullptr && !is_built_in && places_.contains(formula.text));
  } else {
    if (formula.kind == Formula::Kind::call) {
      const Plugin* const plugin = plan_.registry->find(formula.text);
      reads.samples = reads.samples || (plugin != nullptr && plugin->random) ||
                      model_.function_section(formula.text) == Variable::Section::model;
    }
    for (const Formula& part : formula.parts) add_reads(part, reads);
  }
}

bool Outputs::reduces(const Formula& call, bool is_outermost) const {
  if (call.kind != Formula::Kind::call || find_reducer(call.text) == nullptr) return false;
  if (!is_outermost &&
      (model_.function_section(call.text) || plan_.registry->find(call.text) != nullptr))
    return false;
  if (only_reduces(call)) return true;
  if ((call.text == "min" || call.text == "max") && call.parts.size() > 1 &&
      call.parts[1].keyword.empty())
    return false;
  Reads reads;
  for (const Formula& part : call.parts) add_reads(part, reads);
  return reads.samples || (is_outermost && !reads.results);
}

void Outputs::warn_of_nesting(const Formula& call) const {
  const auto is_inner = [&](const char* name) { return call.parts[0].is_call(name); };
  if ((call.text != "min" && call.text != "max") || call.parts.empty() ||
      std::ranges::none_of(std::array{"mean", "quantile", "sd", "var"}, is_inner))
    return;
  plan_.warn(
      call.position,
      fmt::format(
          "this is the {0} over samples of each sample's own {1}; for the {0} of several {1}s "
          "over samples, make {1}(...) an output, such as expected, and write {0}(expected)",
          call.text, call.parts[0].text));
}

std::size_t Outputs::reduce(const Formula& call, std::optional<std::size_t> place) {
  if (const auto found = lowered_.reducers.find(call.serial); found != lowered_.reducers.end())
    return found->second;
  std::set<std::string> names;
  collect_names(call, names);
  for (const std::string& name : names) {
    if (lowering_.is_bound(name))
      fail(call.position,
           "{} reduces over samples before '{}' has a value, so it cannot read it; reduce a "
           "vector, and index the result",
           call.text, name);
  }
  warn_of_nesting(call);
  const Subject subject = place ? new_subject(plan_, call.text, entries_[*place].name, *place)
                                : new_subject(plan_, call.text);
  std::size_t number = 0;
  in_reducer_ = true;
  model_.for_each_sample([&] { number = add_reducer(plan_, lowering_, call, subject); });
  in_reducer_ = false;
  return lowered_.reducers[call.serial] = number;
}

std::size_t Outputs::reduce_output(std::size_t place) {
  return reduce(entries_[place].formula, is_shifted_ ? std::nullopt : std::optional(place));
}

Term Outputs::value_of(std::size_t reducer, const Position& position) {
  const Estimator& estimator = *plan_.outputs[reducer].estimator;
  if (!find_reducer(estimator.kind)->has_value)
    fail(position, "the result of {} has no one value for a formula to read", estimator.kind);
  const std::vector<ValueAxis> axes = estimator.value_axes();
  if (axes.size() > 2)
    fail(position, "this result of {} has three axes, and a formula can read two", estimator.kind);
  Shape shape{static_cast<int>(axes.size())};
  Term term;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    (k == 0 ? shape.rows : shape.columns) = axes[k].size;
    term.axes[k].labels = axes[k].labels;
  }
  term.node = plan_.graph.estimate(static_cast<int>(reducer), shape);
  return term;
}

Term Outputs::output(std::size_t place) {
  if (const auto found = lowered_.outputs.find(place); found != lowered_.outputs.end())
    return found->second;
  const Entry& entry = entries_[place];
  if (const auto first = std::ranges::find(open_, place); first != open_.end()) {
    std::vector<std::string> circle;
    for (const std::size_t k : std::span(first, open_.end()))
      circle.push_back("'" + entries_[k].name + "'");
    fail(entry.position, "the outputs {} are defined by each other, which is a circle",
         joined(circle));
  }
  open_.push_back(place);
  const Term term = lowering_.within({}, [&] {
    if (reduces(entry.formula, true)) return value_of(reduce_output(place), entry.position);
    return lowering_.numeric_array(entry.formula, "an output");
  });
  open_.pop_back();
  return lowered_.outputs[place] = term;
}

Term Outputs::shifted(const Formula& formula, const Variable& parameter, const Value& shift) {
  auto outside = std::pair(std::exchange(lowered_, {}), std::exchange(is_shifted_, true));
  Term term = model_.with_shift(
      parameter, shift, [&] { return lowering_.whole_array(formula, "what is differentiated"); });
  std::tie(lowered_, is_shifted_) = std::move(outside);
  return term;
}

std::optional<Term> Outputs::lookup(const std::string& name) {
  if (in_reducer_) return model_.lookup(name);
  const auto found = places_.find(name);
  // In its own formula, an output's name means the data of that name.
  if (is_outside() && found != places_.end() && found->second != open_.back())
    return output(found->second);
  const Variable* const variable = model_.find(name);
  return variable == nullptr || differs_by_sample(*variable) ? std::nullopt : model_.lookup(name);
}

std::optional<Term> Outputs::call(const Formula& call) {
  if (is_outside() && is_derivative(call)) return lower_derivative(*this, call);
  if (is_outside() && reduces(call, false))
    return value_of(reduce(call, std::nullopt), call.position);
  if (is_outside() && call.is_call("median") && !model_.function_section(call.text) &&
      !call.parts.empty() && reduces(call.parts[0], false) && !only_reduces(call.parts[0]))
    plan_.warn(
        call.position,
        fmt::format("median is no reducer, so {0} is taken over the samples here; for the median "
                    "over samples of each one's own {0}, write quantile({0}(...), 0.5)",
                    call.parts[0].text));
  return model_.call(call);
}

std::vector<std::string> Outputs::names() const {
  std::vector<std::string> names = model_.names();
  for (const Entry& entry : entries_) {
    if (is_outside()) names.push_back(entry.name);
  }
  return names;
}

std::vector<std::string> Outputs::function_names() const {
  std::vector<std::string> names = model_.function_names();
  if (!is_outside()) return names;
  for (const Reducer& reducer : reducers()) names.emplace_back(reducer.name);
  names.emplace_back("derivative");
  return names;
}

void Outputs::refuse_misplaced(const Formula& unknown) const {
  const std::string& name = unknown.text;
  if (unknown.kind == Formula::Kind::call) return model_.refuse_misplaced(unknown);
  if (model_.find(name) != nullptr)
    fail(unknown.position,
         "'{0}' differs from sample to sample, so an output must reduce it, as in mean({0}) or "
         "quantile({0}, 0.5)",
         name);
  if (!places_.contains(name)) return;
  if (is_outside())
    fail(unknown.position, "the output '{}' is defined by itself, which is a circle", name);
  fail(unknown.position,
       "'{0}' is an output, which is known only after the last sample, so it cannot stand inside a "
       "reducer or "
       "a function; move it outside, as in mean(x) - {0}",
       name);
}

Labels Outputs::position_labels(const Formula& formula) {
  if ((!formula.is_call("argmax") && !formula.is_call("argmin")) ||
      model_.function_section(formula.text))
    return nullptr;
  const Arguments arguments(formula, "x, *, axis=0, by=");
  const Term x = lowering_.array(arguments["x"]);
  const bool by_rows = arguments.find("axis") != nullptr && lowering_.shape(x).rank == 2 &&
                       lowering_.whole_number(arguments["axis"], "axis", -1, 1) != 0;
  return arguments.find("by") != nullptr ? nullptr : x.axes[by_rows ? 1 : 0].labels;
}

Derived Outputs::formula_of(const Term& term) const {
  Graph& graph = plan_.graph;
  Derived formula{.graph = &graph,
                  .node = passes::annotations(graph, {term.node})[0],
                  .labels = {term.axes[0].labels, term.axes[1].labels}};
  formula.jumps = only_jumps(graph, formula.node);
  formula.has_error_bar = !formula.jumps;
  for (const NodeId leaf : formula.leaves()) {
    const Estimator& part = *plan_.outputs[graph[leaf].input].estimator;
    formula.parts.push_back(part.name);
    formula.has_error_bar = formula.has_error_bar && part.has_error_bar;
  }
  return formula;
}

void Outputs::drop_unread_parts() {
  std::set<std::string> read;
  for (const Derived& formula : plan_.formulas)
    read.insert(formula.parts.begin(), formula.parts.end());
  std::erase_if(plan_.outputs, [&](const PlannedOutput& output) {
    return output.estimator->place == no_place && !read.contains(output.estimator->name);
  });
}

void Outputs::plan_all() {
  const Graph& graph = plan_.graph;
  const auto is_formula = [&](const Entry& entry) { return !reduces(entry.formula, true); };
  plan_.is_replicated =
      plan_.points == Points::scrambled ||
      (plan_.points == Points::random &&
       (plan_.experiment.is_swept || plan_.rare || std::ranges::any_of(entries_, is_formula)));
  for (std::size_t place = 0; place < entries_.size(); ++place) {
    const Entry& entry = entries_[place];
    if (!is_formula(entry)) {
      reduce_output(place);
      continue;
    }
    Derived& formula = plan_.formulas.emplace_back(formula_of(output(place)));
    formula.name = entry.name;
    formula.kind = is_derivative(entry.formula) ? "derivative" : "formula";
    formula.place = place;
    open_.push_back(place);
    formula.position_labels = position_labels(entry.formula);
    open_.pop_back();
    if (graph[formula.node].shape.size() == 0) fail(entry.position, "this output has no items");
    for (const NodeId id : graph.reachable({formula.node})) {
      if (graph[id].is_random())
        fail(entry.position,
             "this draws random numbers outside a reducer; put the draw inside one, such as mean");
      if (graph[id].calls_outside())
        fail(entry.position,
             "this calls the outside model {} outside a reducer; put the call inside one, such as "
             "mean",
             graph[id].function->name);
    }
  }
  drop_unread_parts();
}

void plan_outputs(Model& model) {
  Outputs outputs(model);
  model.lowering.environment = &outputs;
  outputs.plan_all();
  model.lowering.environment = &model;
}

}  // namespace tombola
