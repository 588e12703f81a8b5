#include "core/app/job_points.hpp"

#include "core/app/sweep.hpp"
#include "core/run/agreement.hpp"

namespace tombola {
namespace {

std::string sweep_text(const std::vector<Pairs>& points) {
  std::string text;
  for (const Pairs& point : points) {
    for (const auto& [name, value] : point) text += fmt::format("{}={}\n", name, value);
  }
  return text;
}

void check_job(const Job& job, const Experiment& experiment) {
  if (experiment.outputs.empty()) {
    fail({experiment.source, 0},
         "the experiment has no outputs; say what is wanted, as in\n      outputs:\n        "
         "average: mean(x)");
  }
  if (job.options.shards > 1 && (experiment.stop || !job.sweeps.empty())) {
    fail({}, "--shard divides a fixed number of samples, so it takes neither stop nor --sweep");
  }
  if (job.resume && job.output.empty())
    fail({}, "--resume needs -o, to say which file to continue");
  if (job.resume && job.force)
    fail({}, "--resume continues a file and --force replaces it; give only one");
}

}  // namespace

JobPoints::JobPoints(const Job& job) : settings(sweep_points(job.sweeps)), samples(size()) {
  const Ranks& ranks = job.options.ranks;
  require_agreement(ranks,
                    {{"--sweep", sweep_text(settings)}, {"--resume", job.resume ? "yes" : "no"}});
  for (const Pairs& point : settings) {
    std::vector<std::string> overrides = job.overrides;
    for (const auto& [name, value] : point) overrides.push_back(fmt::format("{}={}", name, value));
    Experiment& experiment = experiments.emplace_back(
        experiments.empty()
            ? read_experiment(job.file, overrides)
            : parse_experiment(experiments[0].source->text, experiments[0].file, overrides));
    check_job(job, experiment);
    experiment.is_swept = !job.sweeps.empty();
    experiment.supplied_functions = job.functions;
    have_outside_model = have_outside_model || experiment.has_outside_model();
  }
  require_agreement(ranks, {{"the use of an outside model", have_outside_model ? "yes" : "no"}});
  for (std::size_t k = have_outside_model ? 0 : 1; k < size(); ++k)
    samples[k] = new_plan(k)->samples;
}

PlannedPoint& JobPoints::planned(std::size_t k) {
  PlannedPoint& point = planned_[k];
  if (!point.plan) point.plan = new_plan(k);
  return point;
}

}  // namespace tombola
