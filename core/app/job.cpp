#include "core/app/job.hpp"

#include <algorithm>
#include <deque>

#include "core/app/device_choice.hpp"
#include "core/app/sweep.hpp"
#include "core/estimate/differences.hpp"
#include "core/formats/destination.hpp"
#include "core/formats/file.hpp"
#include "core/run/agreement.hpp"
#include "core/run/compile.hpp"
#include "core/run/invalid.hpp"
#include "core/run/pilot.hpp"
#include "core/run/rank_processes.hpp"
#include "core/support/signals.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// An automatic choice of device looks at the kernels of so many points of a sweep at most.
constexpr std::size_t most_costed_points = 5;

/// A point's plan, with its kernel if that has been needed already.
struct PlannedPoint {
  std::unique_ptr<Plan> plan;
  std::optional<Kernel> kernel;
};

/// Abandons a run on the CPU that has turned out to be long.
struct MoveToGpu : std::exception {};

bool has_error_target(const Experiment& experiment) {
  return experiment.stop && experiment.stop->has_target();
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

/// Merging never runs a plugin that a results file holds.
void check_mergeable(const Plan& plan) {
  for (const Derived& formula : plan.formulas) {
    for (const NodeId id : plan.graph.reachable({formula.node})) {
      const Node& node = plan.graph[id];
      if (node.constant() || node.function == nullptr || !node.function->header.starts_with('/'))
        continue;
      fail(plan.experiment.outputs[formula.place].position,
           "this calls a plugin outside its reducers, and merge could not run that; write the "
           "function in data, or run without --shard");
    }
  }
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
      : job_(job), points_(sweep_points(job.sweeps)), leads_(job.options.ranks.leads()) {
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
      experiments_.back().is_swept = !job.sweeps.empty();
      experiments_.back().supplied_functions = job.functions;
    }
    has_outside_ = std::ranges::any_of(experiments_, &Experiment::has_outside_model);
    require_agreement(job.options.ranks,
                      {{"the use of an outside model", has_outside_ ? "yes" : "no"}});
    workloads_.resize(points_.size());
    for (std::size_t k = has_outside_ ? 0 : 1; k < experiments_.size(); ++k)
      note_samples(*make_plan(experiments_[k]), k);
    result_.outcomes = earlier_outcomes(job, points_);
  }

  JobResult finish() {
    if (has_outside_ && !leads_) {
      run_processes_for_leader(job_.options.ranks);
      return {};
    }
    if (has_outside_) prepare_calls();
    for (std::size_t k = 0; k < points_.size(); ++k) {
      try {
        run_point_on_best_device(k);
      } catch (const Interrupted&) {
        // The signal came while this point was being compiled, so keep the points before it.
        if (k > 0) save(true);
        throw;
      } catch (const Error& error) {
        if (!calls_ || !calls_->has_stopped() || !destination_) throw;
        if (k > 0) save(true);
        if (calls_->is_empty()) throw;
        throw Error(error, {},
                    fmt::format("the finished calls are kept; to go on, add --resume -o {}",
                                printable(shell_word(destination_->path().string()))));
      }
      const bool more_to_come = k + 1 < points_.size();
      const bool interrupted = result_.outcomes[k].stopped_by == "signal";
      if (!more_to_come || interrupted || since_saved_.seconds() >= job_.options.checkpoint_seconds)
        save(more_to_come);
      if (interrupted) break;
    }
    return std::move(result_);
  }

 private:
  void tell(const std::string& message) {
    if (leads_ && job_.tell && told_.insert(message).second) job_.tell(message);
  }

  void open_destination() {
    if (job_.save && leads_ && !destination_)
      destination_.emplace(job_.output, experiments_[0].file.stem(), job_.force || job_.resume);
  }

  /// From here on this rank takes all the samples, and any others only run processes for it.
  void prepare_calls() {
    const int threads = device_named("cpu").threads;
    const Ranks ranks = std::exchange(job_.options.ranks, {});
    calls_.emplace(Dispatcher(threads * ranks.size(), job_.caller, processes_on_ranks(ranks)));
    open_destination();
    if (destination_) calls_->keep_journal(destination_->reserve_journal(), job_.resume);
    if (!job_.options.show_progress) return;
    calls_->show_progress = [this](u64 samples) {
      const std::vector<Result> none;
      job_.options.show_progress({.samples = samples, .results = &none});
    };
  }

  std::unique_ptr<Plan> plan_of(std::size_t k) {
    return make_plan(experiments_[k], calls_ ? &*calls_ : nullptr);
  }

  /// The run that this point goes on from. An outside model's pilot depends on the length of a very
  /// short run, so that starts again, on the points in the journal.
  std::optional<Outcome> earlier_outcome(std::size_t k, const Plan& plan) const {
    if (k >= result_.outcomes.size()) return std::nullopt;
    const Outcome& earlier = result_.outcomes[k];
    const bool starts_again =
        calls_ && earlier.repetitions() <= plan.samples &&
        outside_pilot_rows(earlier.state.planned_samples) != outside_pilot_rows(plan.samples);
    return starts_again ? std::nullopt : std::optional(earlier);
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

  void note_samples(const Plan& plan, std::size_t k) {
    const RunOptions& options = job_.options;
    workloads_[k].samples = static_cast<double>(plan.samples) /
                            static_cast<double>(options.shards) / options.ranks.size();
    if (plan.experiment.stop)
      workloads_[k].time_limit = plan.experiment.stop->seconds.value_or(HUGE_VAL);
  }

  /// Makes the kernels of evenly spaced points, whose costs stand for those of their neighbours.
  void estimate_workloads(PlannedPoint& first) {
    note_samples(*first.plan, 0);
    const std::size_t last = points_.size() - 1;
    const std::size_t gaps = std::clamp<std::size_t>(last, 1, most_costed_points - 1);
    for (std::size_t k = 0; k <= last; ++k) {
      const std::size_t nearest = last == 0 ? 0 : (k * gaps + last / 2) / last * last / gaps;
      PlannedPoint& point = nearest == 0 ? first : planned_[nearest];
      if (!point.plan) point.plan = plan_of(nearest);
      if (!point.kernel) point.kernel = make_kernel(*point.plan, main_program(*point.plan));
      workloads_[k].cost = point.kernel->cost;
      workloads_[k].gpu_block = point.kernel->gpu_block;
    }
  }

  /// The ranks on a machine share out its cores, or its GPUs.
  Device device_named(const std::string& name) const {
    const Ranks& ranks = job_.options.ranks;
    return choose_device(name, job_.threads, {ranks.local_rank(), ranks.local_size()});
  }

  /// Whether an automatic choice should look for a GPU now.
  bool wants_gpu(PlannedPoint& first) {
    // A run can go on only on the kind of device where it began.
    if (!result_.outcomes.empty()) return result_.outcomes[0].device != "cpu";
    if (first.plan->sampler_plugin->has_trait("gpu_only")) return true;
    if (calls_ || !first.plan->registry->libraries().empty()) return false;
    estimate_workloads(first);
    const RunOptions& options = job_.options;
    if (!gpu_is_sooner(workloads_,
                       options.shards > 1 ? threads_of_a_shard : device_named("cpu").threads))
      return false;
    // Under an error target the samples are only a ceiling, and the first of them tell the rest.
    may_move_ = has_error_target(experiments_[0]) && options.ranks.size() == 1;
    return !may_move_;
  }

  void choose_first_device(PlannedPoint& first) {
    const bool automatic = job_.device == "auto";
    // Ranks may have different cores, so all look for a GPU if one does.
    std::array wanted{(automatic ? wants_gpu(first) : job_.device != "cpu") ? 1.0 : 0.0};
    job_.options.ranks.agree_on_greatest(wanted);
    device_ = device_named(automatic && wanted[0] == 0 ? "cpu" : job_.device);
  }

  /// Throws MoveToGpu if starting again there is sooner than finishing here.
  void reconsider_device(double done, double needed) {
    if (!may_move_) return;
    std::vector<Workload> left = workloads_;
    // Where the error bars tell nothing yet, a run is likely to last as long again.
    for (Workload& point : left)
      point.samples = std::min(point.samples, std::max(needed - done, done));
    if (!gpu_is_sooner(left, device_.threads)) return;
    may_move_ = false;
    device_ = device_named("auto");
    if (device_.gpu) throw MoveToGpu();
    if (!device_.gpu_problem.empty()) tell(device_.warning());
  }

  /// Compiles the plan. The first point settles the device for all, and may move it to the CPU.
  std::unique_ptr<Simulation> simulate(PlannedPoint& point, std::size_t k) {
    std::unique_ptr<Simulation> simulation;
    const auto set_up = [&] {
      if (!device_.gpu_problem.empty()) tell(device_.warning());
      // A kernel that was made to choose the device is a CPU's.
      if (device_.gpu && point.kernel && point.kernel->depends_on_device) point = {plan_of(k)};
      simulation = std::make_unique<Simulation>(
          *point.plan, device_, destination_.has_value(), std::exchange(point.kernel, std::nullopt),
          k < result_.outcomes.size() ? &result_.outcomes[k] : nullptr);
    };
    try_device(device_, set_up);
    follow_ranks_to_cpu(device_, job_.options.ranks);
    device_.automatic = false;
    if (!simulation || simulation->device().gpu != device_.gpu) {
      // Setting up changes the plan, so the CPU starts from a new one.
      simulation.reset();
      point.plan = plan_of(k);
      set_up();
    }
    return simulation;
  }

  void run_point_on_best_device(std::size_t k) {
    try {
      run_point(k, k == 0);
    } catch (const MoveToGpu&) {
      result_.outcomes.clear();
      run_point(k, false);
    }
    may_move_ = false;
  }

  void run_point(std::size_t k, bool is_first) {
    const Stopwatch planning;
    const u64 calls_before = calls_ ? calls_->dispatcher().sent : 0;
    PlannedPoint point = std::exchange(planned_[k], {});
    if (!point.plan) point.plan = plan_of(k);
    for (const std::string& warning : point.plan->warnings) tell(warning);
    if (job_.options.shards > 1) check_mergeable(*point.plan);
    if (is_first) choose_first_device(point);
    open_destination();
    const double planning_seconds = planning.seconds();
    const std::unique_ptr<Simulation> compiled = simulate(point, k);
    Simulation& simulation = *compiled;

    const std::optional<Outcome> earlier = earlier_outcome(k, *point.plan);
    const auto keep = [&](Outcome outcome) {
      outcome.set = points_[k];
      if (calls_) outcome.calls = calls_->dispatcher().sent - calls_before;
      outcome.compile_seconds += planning_seconds;
      result_.outcomes.resize(std::max(result_.outcomes.size(), k + 1));
      result_.outcomes[k] = std::move(outcome);
      if (!job_.sweeps.empty())
        add_differences(result_.outcomes[0].outputs, result_.outcomes[k].outputs);
    };
    RunOptions options = job_.options;
    options.resume = earlier ? &*earlier : nullptr;
    if (may_move_) options.foresee = std::bind_front(&JobRun::reconsider_device, this);
    if (destination_) {
      options.checkpoint = [&](const Outcome& outcome) {
        keep(outcome);
        save(true);
      };
    }
    // From here the run itself answers a signal, by stopping and saving.
    std::optional<SignalShield> shield;
    if (options.interrupted) shield.emplace();
    if (job_.starting) job_.starting(*point.plan);
    keep(run(simulation, options));
    if (!leads_) return;

    Outcome& outcome = result_.outcomes[k];
    for (const Result& result : outcome.outputs) {
      if (!job_.tells_output_warnings) break;
      for (const std::string& warning : result.named_warnings())
        tell(diagnostic({}, "warning", warning));
    }
    for (const std::string& warning : outcome.warnings) tell(warning);
    if (const std::optional<std::string> report = invalid_report(simulation, outcome)) {
      tell(*report);
      result_.invalid = result_.invalid || !point.plan->experiment.skip_invalid;
      outcome.compiled = simulation.effort().compiled;
    }
  }

  Job job_;
  std::vector<Pairs> points_;
  bool leads_;
  std::deque<Experiment> experiments_;
  bool has_outside_ = false;
  std::optional<Calls> calls_;
  std::map<std::size_t, PlannedPoint> planned_;
  std::vector<Workload> workloads_;
  Device device_;
  /// Whether the first point is on the CPU only until its error bars show that it will be long.
  bool may_move_ = false;
  std::optional<Destination> destination_;
  Stopwatch since_saved_;
  std::set<std::string> told_;
  JobResult result_;
};

}  // namespace

JobResult run_job(const Job& job) { return JobRun(job).finish(); }

}  // namespace tombola
