#include "core/front/plan.hpp"

#include <algorithm>

#include "core/front/data_files.hpp"
#include "core/front/distribution.hpp"
#include "core/front/function_call.hpp"
#include "core/front/inputs.hpp"
#include "core/front/order.hpp"
#include "core/front/outputs/catalogue.hpp"
#include "core/front/sampling.hpp"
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
    Inputs inputs(planning_);
    lower_names(inputs);
    inputs.finish();
    sampling.count_samples();
    section_ = Section::model;
    for (const Entry& output : plan_->experiment.outputs) {
      plan_->outputs.push_back(make_output(*plan_, lowering_, output));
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
    const Plugin* const plugin = plan_->registry->find(call.text);
    if (plugin != nullptr && plugin->kind == Plugin::Kind::function) {
      return call_function_plugin(planning_, *plugin, call);
    }
    if (call.is_call("cdf") || call.is_call("icdf"))
      return call_distribution_function(planning_, call);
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
    return plan_->registry->names(Plugin::Kind::function);
  }

  void refuse_misplaced(const Formula& call) const override {
    const Plugin* const plugin = plan_->registry->find(call.text);
    if (plugin != nullptr && plugin->kind == Plugin::Kind::input) {
      fail(call.position,
           "{} is a random draw: give it a name of its own in inputs, and use that name here",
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
    const Plugin* const plugin = plan_->registry->find(call.text);
    if (plugin == nullptr) return DataFiles::takes_word(call, place);
    const std::string& keyword = call.parts[place].keyword;
    const std::vector<Parameter>& all = plugin->parameters;
    if (!keyword.empty()) place = std::ranges::find(all, keyword, &Parameter::name) - all.begin();
    return place < all.size() && all[place].type == Parameter::Type::word;
  }

  void lower_names(Inputs& inputs) {
    const Experiment& experiment = plan_->experiment;
    std::vector<const Entry*> entries;
    std::vector<std::set<std::string>> reads;
    std::map<std::string, std::set<std::string>> correlation_reads = inputs.correlations().reads();
    for (const auto& [section, list] : {std::pair(Section::data, &experiment.data),
                                        {Section::inputs, &experiment.inputs},
                                        {Section::model, &experiment.model}}) {
      for (const Entry& entry : *list) {
        places_[entry.name] = entries.size();
        entries.push_back(&entry);
        collect_names(section == Section::inputs ? as_call(entry.formula) : entry.formula,
                      reads.emplace_back(correlation_reads[entry.name]),
                      std::bind_front(&Planner::takes_word, this));
        plan_->variables.push_back({{entry.name, entry.position}, section});
      }
    }
    for (std::vector<std::size_t>& group : evaluation_order(entries, reads)) {
      // An input in a loop goes first, to be refused.
      std::ranges::stable_partition(
          group, [&](std::size_t k) { return plan_->variables[k].section == Section::inputs; });
      Variable& first = plan_->variables[group[0]];
      const Formula& formula = entries[group[0]]->formula;
      section_ = first.section;
      if (first.section == Section::inputs) {
        inputs.lower(group[0] - experiment.data.size(), first);
      } else if (formula.is_call("each") && plan_->registry->find("each") == nullptr) {
        lower_loop(group, entries);
      } else {
        first.term = lowering_.lower(formula);
      }
      for (const std::size_t k : group) settle(plan_->variables[k]);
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
    if (variable.section != Section::data || term.record) return;
    if (!plan_->graph[term.node].constant() || term.is_selection()) {
      fail(variable.position,
           "'{}' depends on something random, but data is computed once; move it to model",
           variable.name);
    }
    term.node = plan_->graph.as_data(term.node);
  }

  Plan* plan_;
  DataFiles* files_;
  Lowering lowering_;
  Planning planning_;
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
    plan->registry->load(experiment.resolve(header.name), header.position);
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
