#include "core/run/rare_search.hpp"

#include "core/front/steered_scores.hpp"
#include "core/run/replayer.hpp"
#include "tombola/random.hpp"

namespace tombola {
namespace {

/// From a recording of the margin, and then of each input's scores.
Cloud cloud_of(const Recording& recording) {
  Cloud cloud{.margins = recording[0].items};
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    if (std::isnan(cloud.margins[i])) cloud.margins[i] = HUGE_VAL;
    for (const Value& input : std::span(recording).subspan(1)) {
      const auto row = std::span(input.items).subspan(i * input.shape.columns, input.shape.columns);
      cloud.scores.insert(cloud.scores.end(), row.begin(), row.end());
    }
  }
  return cloud;
}

}  // namespace

Effort steer(Plan& plan, const Device& device, const Outcome* earlier) {
  if (!plan.rare) return {};
  check_device(plan, device);
  u64 dimensions = 0;
  for (const auto& input : plan.rare->inputs) dimensions += input.second;
  std::optional<Steering> steering =
      earlier != nullptr ? saved_steering(earlier->state) : std::nullopt;
  Effort effort;
  if (!steering || steering->dimensions != dimensions) {
    Recorder recorder(plan, proposal_nodes(plan), Role::pilot,
                      search_batch(dimensions, plan.samples) / 4);
    effort = recorder.compile(device);
    u64 calls = 0;
    const auto evaluate = [&](const Value& rows) {
      return cloud_of(
          recorder.record(step_key(plan.experiment.seed, ++calls), 0, rows.shape.rows, rows));
    };
    steering = search(evaluate, plan.rare->inputs, plan.samples,
                      !plan.graph.calls_outside({plan.rare->margin}));
  }
  apply_steering(plan, std::move(*steering));
  return effort;
}

}  // namespace tombola
