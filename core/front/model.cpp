#include "core/front/model.hpp"

#include <algorithm>

#include "core/front/distribution.hpp"
#include "core/front/function_call.hpp"
#include "core/front/order.hpp"
#include "core/front/outputs/catalogue.hpp"
#include "core/front/outside_call.hpp"
#include "core/lower/entries.hpp"

namespace tombola {
namespace {

/// Adds the names in calls of `derivative` that have no step.
void collect_parameters(const Formula& formula, std::set<std::string>& names) {
  for (const Formula& part : formula.parts) {
    if (formula.is_call("derivative") && formula.parts.size() == 2) names.insert(part.text);
    collect_parameters(part, names);
  }
}

}  // namespace

Model::Model(Plan& plan, DataFiles& files)
    : lowering(plan.graph, plan.texts, *this),
      planning{&plan, &lowering},
      plan_(&plan),
      files_(&files) {
  for (const Entry& output : plan.experiment.outputs)
    collect_parameters(output.formula, parameters_);
}

const Variable* Model::find(const std::string& name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? nullptr : &plan_->variables[found->second];
}

std::optional<Variable::Section> Model::function_section(const std::string& name) const {
  return functions_.contains(name) ? std::optional(functions_.at(name).section) : std::nullopt;
}

std::optional<Term> Model::lookup(const std::string& name) {
  const Variable* const found = find(name);
  if (found == nullptr || (found->term.node < 0 && !found->term.record)) return std::nullopt;
  return found->term;
}

std::optional<Term> Model::call(const Formula& call) {
  if (const auto found = functions_.find(call.text); found != functions_.end()) {
    const Entry* const entry = found->second.entry;
    const bool is_outside = plan_->experiment.supplies(call.text) || entry->command;
    if (is_outside && section_ != Section::model)
      fail(call.position, "{} is an outside model, so only model and outputs can call it",
           call.text);
    if (is_outside) return call_outside_model(planning, entry, call);
    if (found->second.section == Section::model && section_ != Section::model)
      fail(call.position, "{} is a function of model, so it cannot be called here; move it to data",
           call.text);
    return call_function(lowering, *entry, call);
  }
  const Plugin* const plugin = plan_->registry->find(call.text);
  if (plugin != nullptr && plugin->kind == Plugin::Kind::input && lowering.scope.may_draw)
    return inputs_->draw(*plugin, call);
  if (plugin != nullptr && plugin->kind == Plugin::Kind::function) {
    return call_function_plugin(planning, *plugin, call);
  }
  if (calls_distribution_function(call)) return call_distribution_function(planning, call);
  if (!DataFiles::reads_file(call)) return std::nullopt;
  if (section_ != Section::data)
    fail(call.position, "{} reads a file, so it belongs in data", call.text);
  return files_->read(lowering, call);
}

std::vector<std::string> Model::names() const {
  std::vector<std::string> names;
  for (const Variable& variable : plan_->variables) names.push_back(variable.name);
  return names;
}

std::vector<std::string> Model::function_names() const {
  std::vector<std::string> names = plan_->registry->names(Plugin::Kind::function);
  for (const auto& function : functions_) names.push_back(function.first);
  if (lowering.scope.may_draw)
    std::ranges::move(plan_->registry->names(Plugin::Kind::input), std::back_inserter(names));
  return names;
}

void Model::refuse_misplaced(const Formula& unknown) const {
  if (unknown.kind != Formula::Kind::call) return;
  const Formula& call = unknown;
  const Plugin* const plugin = plan_->registry->find(call.text);
  if (plugin != nullptr && plugin->kind == Plugin::Kind::input) {
    fail(call.position,
         "{} is a random draw: give it a name of its own in inputs, or in the repeat of a loop, "
         "and use that name here",
         call.text);
  }
  if (find_reducer(call.text) != nullptr) {
    fail(call.position,
         "{} reduces over samples, so it belongs in outputs, and not inside another reducer",
         call.text);
  }
}

bool Model::takes_word(const Formula& call, std::size_t place) const {
  if (functions_.contains(call.text)) return false;
  const Plugin* const plugin = plan_->registry->find(call.text);
  const std::string& keyword = call.parts[place].keyword;
  if (plugin == nullptr) {
    return (place == 0 && bound_argument(call)) || DataFiles::takes_word(call, place) ||
           (call.is_call("glm") && (keyword.empty() ? place == 2 : keyword == "family"));
  }
  const std::vector<Parameter>& all = plugin->parameters;
  if (!keyword.empty()) place = std::ranges::find(all, keyword, &Parameter::name) - all.begin();
  return place < all.size() && all[place].type == Parameter::Type::word;
}

bool Model::is_input(std::size_t k) const {
  return k < plan_->variables.size() && plan_->variables[k].section == Section::inputs;
}

void Model::declare_names() {
  const Experiment& experiment = plan_->experiment;
  for (const auto& [section, list] : {std::pair(Section::data, &experiment.data),
                                      {Section::inputs, &experiment.inputs},
                                      {Section::model, &experiment.model}}) {
    for (const Entry& entry : *list) {
      if (entry.is_function()) {
        functions_[entry.name] = {&entry, section};
        continue;
      }
      places_[entry.name] = entries_.size();
      entries_.push_back(&entry);
      plan_->variables.push_back({{entry.name, entry.position}, section});
    }
  }
  for (const auto& function : functions_) entries_.push_back(function.second.entry);
  for (const std::string& name : experiment.supplied_functions)
    functions_[name].section = Section::model;
}

void Model::warn_of_hidden_names() {
  for (const auto& [name, meaning] :
       {std::pair("step", "the number of passes made"), {"time", "the clock"}}) {
    for (std::size_t k = 0; k < entries_.size() && places_.contains(name); ++k) {
      if (!reads_[k].contains(hidden(name))) continue;
      plan_->warn(
          entries_[k]->position,
          fmt::format("inside '{0}', {1} is {2}, and not your entry '{1}'; rename that entry",
                      entries_[k]->name, name, meaning));
    }
  }
}

void Model::for_each_sample(const std::function<void()>& make) {
  std::vector<Failure> others = std::exchange(lowering.failures, {});
  const Scope scope = std::exchange(lowering.scope, {});
  make();
  lowering.scope = scope;
  std::ranges::move(std::exchange(lowering.failures, std::move(others)),
                    std::back_inserter(plan_->failures));
}

void Model::lower_names() {
  std::map<std::string, std::set<std::string>> correlation_reads =
      inputs_.emplace(planning).correlations().reads();
  declare_names();
  const TakesWord words = std::bind_front(&Model::takes_word, this);
  for (std::size_t k = 0; k < entries_.size(); ++k) {
    if (is_input(k)) {
      const Entry input{.formula = as_call(entries_[k]->formula)};
      collect_reads(input, reads_.emplace_back(correlation_reads[entries_[k]->name]), words);
    } else {
      collect_reads(*entries_[k], reads_.emplace_back(), words);
    }
  }
  warn_of_hidden_names();
  order_ = evaluation_order(entries_, reads_);
  for_each_sample([&] {
    for (const std::vector<std::size_t>& group : order_) lower_group(group);
  });
  inputs_->finish();
  section_ = Section::model;
}

void Model::lower_group(std::vector<std::size_t> group) {
  if (group[0] >= plan_->variables.size()) return;
  // An input in a loop goes first, to be refused.
  std::ranges::stable_partition(group, std::bind_front(&Model::is_input, this));
  Variable& first = plan_->variables[group[0]];
  const Entry& entry = *entries_[group[0]];
  section_ = first.section;
  if (first.section == Section::inputs) {
    inputs_->lower(&entry - plan_->experiment.inputs.data(), first);
  } else if (entry.formula.is_call("each") && takes_word(entry.formula, 0)) {
    lower_loop(group);
  } else {
    first.term = lower_entry(lowering, entry);
  }
  for (const std::size_t k : group)
    settle(plan_->variables[k], shifts_.contains(k) ? &shifts_[k] : nullptr);
  lowering.note_origin(entry.position);
}

void Model::lower_loop(const std::vector<std::size_t>& group) {
  std::vector<LoopEntry> loop;
  loop.reserve(group.size());
  for (const std::size_t k : group) loop.push_back({entries_[k]->name, &entries_[k]->formula});
  try {
    const std::vector<Term> terms = lowering.lower_loop(loop);
    for (std::size_t k = 0; k < group.size(); ++k) plan_->variables[group[k]].term = terms[k];
  } catch (const BadSize& error) {
    fail(loop[0].call->position, "{}", error.cause);
  }
}

void Model::settle(Variable& variable, const Value* shift) {
  Term& term = variable.term;
  if (variable.section != Section::data || (term.record && !term.record->outlives_lowering()))
    return;
  const auto is_random = [&](const Term& one) {
    return !plan_->graph[one.node].constant() || one.is_selection();
  };
  const auto has_random = [&](const std::string& name) {
    return is_random(term.record->field(name, {}));
  };
  if (term.record ? std::ranges::any_of(term.record->names(), has_random) : is_random(term)) {
    fail(variable.position,
         "'{}' depends on something random, but data is computed once; move it to model",
         variable.name);
  }
  if (term.record) return;
  Graph& graph = plan_->graph;
  if (shift != nullptr) term.node = graph.map(Fn::add, {term.node, graph.data(*shift)});
  const bool is_parameter = parameters_.contains(variable.name) && !graph[term.node].is_boolean();
  term.node = is_parameter ? graph.as_parameter(term.node) : graph.as_data(term.node);
}

void Model::lower_readers_of(const std::string& name) {
  std::set<std::string> changed{name};
  const auto reads_change = [&](std::size_t k) {
    return std::ranges::any_of(reads_[k],
                               [&](const std::string& read) { return changed.contains(read); });
  };
  for (const std::vector<std::size_t>& group : order_) {
    if (std::ranges::none_of(group, reads_change)) continue;
    lower_group(group);
    for (const std::size_t k : group)
      changed.insert(entries_[k]->is_function() ? called(entries_[k]->name) : entries_[k]->name);
  }
  section_ = Section::model;
}

Term Model::with_shift(const Variable& parameter, const Value& shift,
                       const std::function<Term()>& make) {
  const std::size_t place = places_.at(parameter.name);
  const std::vector<Variable> variables = plan_->variables;
  const auto rest = std::tuple(inputs_, shifts_, plan_->log_weight);
  if (const auto [total, is_first] = shifts_.emplace(place, shift); !is_first)
    std::ranges::transform(total->second.items, shift.items, total->second.items.begin(),
                           std::plus());
  settle(plan_->variables[place], &shift);
  Environment* const environment = std::exchange(lowering.environment, this);
  inputs_->start_again();
  for_each_sample([&] { lower_readers_of(parameter.name); });
  inputs_->weigh_cases();
  lowering.environment = environment;
  Term made = make();
  std::ranges::copy(variables, plan_->variables.begin());
  std::tie(inputs_, shifts_, plan_->log_weight) = rest;
  return made;
}

}  // namespace tombola
