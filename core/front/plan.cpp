#include "core/front/plan.hpp"

#include <algorithm>

#include "core/front/data_files.hpp"
#include "core/front/distribution.hpp"
#include "core/front/function_call.hpp"
#include "core/front/inputs.hpp"
#include "core/front/order.hpp"
#include "core/front/outputs/catalogue.hpp"
#include "core/front/sampling.hpp"
#include "core/lower/entries.hpp"
#include "core/lower/manuals.hpp"

namespace tombola {
namespace {

using Section = Variable::Section;

class Planner : public Environment {
 public:
  Planner(Plan& plan, DataFiles& files)
      : plan_(&plan),
        files_(&files),
        lowering_(plan.graph, plan.texts, *this),
        planning_{&plan, &lowering_} {}

  void run() {
    Sampling sampling(planning_);
    inputs_.emplace(planning_);
    lower_names(*inputs_);
    inputs_->finish();
    sampling.count_samples();
    section_ = Section::model;
    for (const Entry& output : plan_->experiment.outputs) {
      plan_->outputs.push_back(make_output(*plan_, lowering_, output));
    }
    if (plan_->experiment.inputs.empty() && planning_.streams.empty()) {
      fail({plan_->experiment.source, 0},
           "the experiment has no inputs; say what is random, as in\n"
           "      inputs:\n        x: uniform(0, 1)");
    }
    sampling.prepare_sampler();
    plan_->failures = std::move(lowering_.failures);
    for (Variable& variable : plan_->variables) {
      if (variable.term.record && !variable.term.record->outlives_lowering())
        variable.term.record = nullptr;
    }
  }

  std::optional<Term> lookup(const std::string& name) override {
    const auto found = places_.find(name);
    if (found == places_.end()) return std::nullopt;
    const Term& term = plan_->variables[found->second].term;
    return term.node >= 0 || term.record ? std::optional(term) : std::nullopt;
  }

  std::optional<Term> call(const Formula& call) override {
    if (const auto found = functions_.find(call.text); found != functions_.end()) {
      if (found->second.section == Section::model && section_ != Section::model)
        fail(call.position,
             "{} is a function of model, so it cannot be called here; move it to data", call.text);
      return call_function(lowering_, *found->second.entry, call);
    }
    const Plugin* const plugin = plan_->registry->find(call.text);
    if (plugin != nullptr && plugin->kind == Plugin::Kind::input && lowering_.scope.may_draw &&
        inputs_)
      return inputs_->draw(*plugin, call);
    if (plugin != nullptr && plugin->kind == Plugin::Kind::function) {
      return call_function_plugin(planning_, *plugin, call);
    }
    if (calls_distribution_function(call)) return call_distribution_function(planning_, call);
    if (!DataFiles::reads_file(call)) return std::nullopt;
    if (section_ != Section::data)
      fail(call.position, "{} reads a file, so it belongs in data", call.text);
    return files_->read(lowering_, call);
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    for (const Variable& variable : plan_->variables) names.push_back(variable.name);
    return names;
  }

  std::vector<std::string> function_names() const override {
    std::vector<std::string> names = plan_->registry->names(Plugin::Kind::function);
    for (const auto& function : functions_) names.push_back(function.first);
    if (lowering_.scope.may_draw)
      std::ranges::move(plan_->registry->names(Plugin::Kind::input), std::back_inserter(names));
    return names;
  }

  void refuse_misplaced(const Formula& call) const override {
    const Plugin* const plugin = plan_->registry->find(call.text);
    if (plugin != nullptr && plugin->kind == Plugin::Kind::input) {
      fail(call.position,
           "{} is a random draw: give it a name of its own in inputs, or in the repeat of a loop, "
           "and use that name here",
           call.text);
    }
    if (find_reducer(call.text) != nullptr) {
      fail(call.position,
           "{} reduces over samples, so it can only be the outermost call of an entry in outputs",
           call.text);
    }
  }

 private:
  bool takes_word(const Formula& call, std::size_t place) const {
    if (functions_.contains(call.text)) return false;
    const Plugin* const plugin = plan_->registry->find(call.text);
    if (plugin == nullptr)
      return (place == 0 && bound_argument(call)) || DataFiles::takes_word(call, place);
    const std::string& keyword = call.parts[place].keyword;
    const std::vector<Parameter>& all = plugin->parameters;
    if (!keyword.empty()) place = std::ranges::find(all, keyword, &Parameter::name) - all.begin();
    return place < all.size() && all[place].type == Parameter::Type::word;
  }

  /// Lists the variables, and returns their entries followed by those of the functions.
  std::vector<const Entry*> declare_names() {
    const Experiment& experiment = plan_->experiment;
    std::vector<const Entry*> entries;
    for (const auto& [section, list] : {std::pair(Section::data, &experiment.data),
                                        {Section::inputs, &experiment.inputs},
                                        {Section::model, &experiment.model}}) {
      for (const Entry& entry : *list) {
        if (entry.is_function()) {
          functions_[entry.name] = {&entry, section};
          continue;
        }
        places_[entry.name] = entries.size();
        entries.push_back(&entry);
        plan_->variables.push_back({{entry.name, entry.position}, section});
      }
    }
    for (const auto& function : functions_) entries.push_back(function.second.entry);
    return entries;
  }

  void warn_of_hidden_names(const std::vector<const Entry*>& entries,
                            const std::vector<std::set<std::string>>& reads) {
    for (const auto& [name, meaning] :
         {std::pair("step", "the number of passes made"), {"time", "the clock"}}) {
      for (std::size_t k = 0; k < entries.size() && places_.contains(name); ++k) {
        if (!reads[k].contains(hidden(name))) continue;
        plan_->warn(
            entries[k]->position,
            fmt::format("inside '{0}', {1} is {2}, and not your entry '{1}'; rename that entry",
                        entries[k]->name, name, meaning));
      }
    }
  }

  void lower_names(Inputs& inputs) {
    const std::vector<const Entry*> entries = declare_names();
    std::vector<Variable>& variables = plan_->variables;
    const auto is_input = [&](std::size_t k) {
      return k < variables.size() && variables[k].section == Section::inputs;
    };
    std::vector<std::set<std::string>> reads;
    std::map<std::string, std::set<std::string>> correlation_reads = inputs.correlations().reads();
    for (std::size_t k = 0; k < entries.size(); ++k) {
      Entry entry = *entries[k];
      if (is_input(k)) entry.formula = as_call(entry.formula);
      collect_reads(
          entry,
          reads.emplace_back(is_input(k) ? correlation_reads[entry.name] : std::set<std::string>()),
          std::bind_front(&Planner::takes_word, this));
    }
    warn_of_hidden_names(entries, reads);
    for (std::vector<std::size_t>& group : evaluation_order(entries, reads)) {
      if (group[0] >= variables.size()) continue;
      // An input in a loop goes first, to be refused.
      std::ranges::stable_partition(group, is_input);
      Variable& first = variables[group[0]];
      const Entry& entry = *entries[group[0]];
      section_ = first.section;
      if (first.section == Section::inputs) {
        inputs.lower(&entry - plan_->experiment.inputs.data(), first);
      } else if (entry.formula.is_call("each") && takes_word(entry.formula, 0)) {
        lower_loop(group, entries);
      } else {
        first.term = lower_entry(lowering_, entry);
      }
      for (const std::size_t k : group) settle(variables[k]);
    }
  }

  void lower_loop(const std::vector<std::size_t>& group, const std::vector<const Entry*>& entries) {
    std::vector<LoopEntry> loop;
    loop.reserve(group.size());
    for (const std::size_t k : group) loop.push_back({entries[k]->name, &entries[k]->formula});
    try {
      const std::vector<Term> terms = lowering_.lower_loop(loop);
      for (std::size_t k = 0; k < group.size(); ++k) plan_->variables[group[k]].term = terms[k];
    } catch (const BadSize& error) {
      fail(loop[0].call->position, "{}", error.cause);
    }
  }

  void settle(Variable& variable) {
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
    if (!term.record) term.node = plan_->graph.as_data(term.node);
  }

  struct UserFunction {
    const Entry* entry;
    Section section;
  };

  Plan* plan_;
  DataFiles* files_;
  Lowering lowering_;
  Planning planning_;
  std::optional<Inputs> inputs_;
  std::map<std::string, UserFunction> functions_;
  std::map<std::string, std::size_t> places_;
  Section section_ = Section::data;
};

}  // namespace

NodeId Plan::more_coordinates(Shape shape) {
  first_dimensions.push_back(dimensions);
  dimensions += shape.size();
  return graph.coordinates(static_cast<int>(first_dimensions.size()) - 1, shape);
}

bool is_function(Registry& registry, const std::string& name) {
  const Plugin* const plugin = registry.find(name);
  return (plugin != nullptr && plugin->kind == Plugin::Kind::function) ||
         std::ranges::count(function_manuals(), name, &FunctionManual::name) > 0;
}

std::unique_ptr<Plan> make_plan(const Experiment& experiment) {
  auto plan = std::make_unique<Plan>(
      Plan{.experiment = experiment, .registry = std::make_shared<Registry>()});
  for (const Named& header : experiment.plugins)
    plan->registry->load(experiment.resolve(header.name, header.position), header.position);
  DataFiles files(plan->experiment);
  for (bool settled = false; !settled;) {
    *plan = Plan{.experiment = std::move(plan->experiment),
                 .registry = plan->registry,
                 .graph = Graph(experiment.single_precision)};
    try {
      Planner(*plan, files).run();
      settled = true;
    } catch (const RowsDropped&) {
      continue;
    }
  }
  plan->data_files = files.summary();
  std::ranges::move(files.warnings(), std::back_inserter(plan->warnings));
  return plan;
}

}  // namespace tombola
