#include "core/front/plan.hpp"

#include <algorithm>

#include "core/front/model.hpp"
#include "core/front/outputs/outputs.hpp"
#include "core/front/rare_event.hpp"
#include "core/front/sampling.hpp"
#include "core/lower/manuals.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Outputs that need the same sums, as mean(x) and sd(x) do, have one accumulator between them.
void share_accumulators(std::vector<PlannedOutput>& outputs) {
  const auto key = [](const PlannedOutput& output) {
    const Sink& sink = output.sink;
    return std::tie(sink.condition, sink.arguments, sink.log_weight, sink.accumulator.name,
                    sink.accumulator.parameters);
  };
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    if (!output->sink.accumulator.is_reusable) continue;
    output->sink.accumulator.repeats = output->estimator->accumulator.repeats =
        output - std::ranges::find(outputs, key(*output), key);
  }
}

void plan_all(Plan& plan, DataFiles& files) {
  Model model(plan, files);
  Sampling sampling(model.planning);
  model.lower_names();
  sampling.count_samples();
  if (plan.experiment.rare) model.for_each_sample([&] { plan_rare_event(model.planning); });
  plan_outputs(model);
  if (plan.rare) finish_rare_event(model.planning);
  share_accumulators(plan.outputs);
  if (plan.experiment.inputs.empty() && model.planning.streams.empty()) {
    fail({plan.experiment.source, 0},
         "the experiment has no inputs; say what is random, as in\n"
         "      inputs:\n        x: uniform(0, 1)");
  }
  for (const std::string& name : plan.experiment.supplied_functions) {
    if (std::ranges::count(plan.outside_models, name, &OutsideModel::name) == 0)
      plan.warn({}, fmt::format("the experiment never calls the function '{}' that it was given",
                                printable(name)));
  }
  std::ranges::copy(model.lowering.warnings, std::back_inserter(plan.warnings));
  sampling.prepare_sampler();
  for (Variable& variable : plan.variables) {
    if (variable.term.record && !variable.term.record->outlives_lowering())
      variable.term.record = nullptr;
  }
}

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

std::unique_ptr<Plan> make_plan(const Experiment& experiment, Calls* calls) {
  auto plan = std::make_unique<Plan>(
      Plan{.experiment = experiment, .registry = std::make_shared<Registry>()});
  for (const Named& header : experiment.plugins)
    plan->registry->load(experiment.resolve(header.name, header.position), header.position);
  DataFiles files(plan->experiment);
  for (bool settled = false; !settled;) {
    *plan = Plan{.experiment = std::move(plan->experiment),
                 .registry = plan->registry,
                 .calls = calls,
                 .graph = Graph(experiment.single_precision)};
    try {
      plan_all(*plan, files);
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
