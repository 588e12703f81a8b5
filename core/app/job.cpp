#include "core/app/job.hpp"

#include <algorithm>
#include <deque>

#include "core/app/sweep.hpp"
#include "core/formats/destination.hpp"
#include "core/formats/file.hpp"
#include "core/run/agreement.hpp"
#include "core/run/invalid.hpp"
#include "core/support/signals.hpp"
#include "core/support/stopwatch.hpp"

namespace tombola {
namespace {

/// The ranks on a machine share out its cores, or its GPUs.
Device device_for(const Job& job, const std::vector<Outcome>& earlier) {
  const Ranks& ranks = job.options.ranks;
  // A run that began on the CPU, perhaps because the GPU was busy, can go on only there.
  const bool stays = job.device == "auto" && !earlier.empty() && earlier[0].device == "cpu";
  return choose_device(stays ? "cpu" : job.device, job.threads,
                       {ranks.local_rank(), ranks.local_size()});
}

/// Devices round differently, so an automatic choice follows any rank to the CPU.
void follow_ranks_to_cpu(Device& device, const Ranks& ranks) {
  const std::string problem = ranks.agree_on_first(
      device.gpu ? ""
                 : fmt::format("rank {} is not using a GPU{}{}", ranks.rank(),
                               device.gpu_problem.empty() ? "" : ": ", device.gpu_problem));
  if (problem.empty() || !device.automatic || !device.gpu) return;
  device.gpu.reset();
  device.gpu_problem = problem;
}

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

std::vector<Outcome> earlier_outcomes(const Job& job, const std::vector<Pairs>& points) {
  std::error_code unknown;
  if (!job.resume || !std::filesystem::exists(job.output, unknown)) return {};
  std::vector<Outcome> earlier = read_results_file(job.output, Reading::results_and_state);
  for (std::size_t k = 0; k < earlier.size(); ++k) {
    if (k < points.size() && earlier[k].set == points[k]) continue;
    fail({},
         "cannot resume: the sweep differs from that of {}; use --force to start again, or another "
         "-o",
         job.output.string());
  }
  return earlier;
}

class JobRun {
 public:
  explicit JobRun(const Job& job)
      : job_(&job), points_(sweep_points(job.sweeps)), leads_(job.options.ranks.leads()) {
    require_agreement(job.options.ranks,
                      {{"--sweep", sweep_text(points_)}, {"--resume", job.resume ? "yes" : "no"}});
    // Every point is read before any is run, so that a mistake in the last costs nothing.
    for (const Pairs& point : points_) {
      std::vector<std::string> overrides = job.overrides;
      for (const auto& [name, value] : point)
        overrides.push_back(fmt::format("{}={}", name, value));
      check_job(job, experiments_.emplace_back(
                         experiments_.empty() ? read_experiment(job.file, overrides)
                                              : parse_experiment(experiments_[0].source->text,
                                                                 experiments_[0].file, overrides)));
    }
    for (std::size_t k = 1; k < experiments_.size(); ++k) make_plan(experiments_[k]);
    result_.outcomes = earlier_outcomes(job, points_);
  }

  JobResult finish() {
    for (std::size_t k = 0; k < points_.size(); ++k) {
      try {
        run_point(k);
      } catch (const Interrupted&) {
        // The signal came while this point was being compiled, so keep the points before it.
        if (k > 0) save(true);
        throw;
      }
      const bool more_to_come = k + 1 < points_.size();
      const bool interrupted = result_.outcomes[k].stopped_by == "signal";
      if (!more_to_come || interrupted ||
          since_saved_.seconds() >= job_->options.checkpoint_seconds)
        save(more_to_come);
      if (interrupted) break;
    }
    return std::move(result_);
  }

 private:
  void tell(const std::string& message) {
    if (leads_ && job_->tell && told_.insert(message).second) job_->tell(message);
  }

  void save(bool more_to_come) {
    if (!destination_) return;
    since_saved_ = {};
    try {
      destination_->save(result_.outcomes, more_to_come);
      result_.file = destination_->path();
      result_.unsaved.reset();
    } catch (const Error& error) {
      result_.file.clear();
      result_.unsaved = error;
      if (more_to_come)
        tell(
            diagnostic({}, "warning", error.cause() + "; the run goes on without this checkpoint"));
    }
  }

  /// Compiles the plan. The first point settles the device for all, and may move it to the CPU.
  std::unique_ptr<Simulation> simulate(std::unique_ptr<Plan>& plan, std::size_t k) {
    std::unique_ptr<Simulation> simulation;
    const auto set_up = [&] {
      if (!device_.gpu_problem.empty()) tell(device_.warning());
      simulation = std::make_unique<Simulation>(*plan, device_, destination_.has_value());
    };
    try_device(device_, set_up);
    follow_ranks_to_cpu(device_, job_->options.ranks);
    device_.automatic = false;
    if (!simulation || simulation->device().gpu != device_.gpu) {
      // Setting up changes the plan, so the CPU starts from a new one.
      simulation.reset();
      plan = make_plan(experiments_[k]);
      set_up();
    }
    return simulation;
  }

  void run_point(std::size_t k) {
    const Stopwatch planning;
    std::unique_ptr<Plan> plan = make_plan(experiments_[k]);
    for (const std::string& warning : plan->warnings) tell(warning);
    if (k == 0) device_ = device_for(*job_, result_.outcomes);
    if (k == 0 && job_->save && leads_)
      destination_.emplace(job_->output, experiments_[0].file.stem(), job_->force || job_->resume);
    const double planning_seconds = planning.seconds();
    const std::unique_ptr<Simulation> compiled = simulate(plan, k);
    Simulation& simulation = *compiled;

    const std::optional<Outcome> earlier =
        k < result_.outcomes.size() ? std::optional(result_.outcomes[k]) : std::nullopt;
    const auto keep = [&](Outcome outcome) {
      outcome.set = points_[k];
      outcome.compile_seconds += planning_seconds;
      result_.outcomes.resize(std::max(result_.outcomes.size(), k + 1));
      result_.outcomes[k] = std::move(outcome);
    };
    RunOptions options = job_->options;
    options.resume = earlier ? &*earlier : nullptr;
    if (destination_) {
      options.checkpoint = [&](const Outcome& outcome) {
        keep(outcome);
        save(true);
      };
    }
    // From here the run itself answers a signal, by stopping and saving.
    std::optional<SignalShield> shield;
    if (options.interrupted) shield.emplace();
    if (job_->starting) job_->starting(*plan);
    keep(run(simulation, options));
    if (!leads_) return;

    Outcome& outcome = result_.outcomes[k];
    for (const Result& result : outcome.outputs) {
      if (!job_->tells_output_warnings) break;
      for (const std::string& warning : result.named_warnings())
        tell(diagnostic({}, "warning", warning));
    }
    for (const std::string& warning : outcome.warnings) tell(warning);
    if (const std::optional<std::string> report = invalid_report(simulation, outcome)) {
      tell(*report);
      result_.invalid = result_.invalid || !plan->experiment.skip_invalid;
      outcome.compiled = simulation.effort().compiled;
    }
  }

  const Job* job_;
  std::vector<Pairs> points_;
  bool leads_;
  std::deque<Experiment> experiments_;
  Device device_;
  std::optional<Destination> destination_;
  Stopwatch since_saved_;
  std::set<std::string> told_;
  JobResult result_;
};

}  // namespace

JobResult run_job(const Job& job) { return JobRun(job).finish(); }

}  // namespace tombola
