#include "core/app/job.hpp"

#include <algorithm>

#include "core/app/job_device.hpp"
#include "core/estimate/differences.hpp"
#include "core/formats/destination.hpp"
#include "core/formats/file.hpp"
#include "core/run/invalid.hpp"
#include "core/run/pilot.hpp"
#include "core/run/rank_processes.hpp"
#include "core/support/signals.hpp"
#include "core/support/stopwatch.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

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
  if (!std::filesystem::exists(job.output, unknown)) return {};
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
  explicit JobRun(Job job)
      : job_(std::move(job)),
        leads_(job_.options.ranks.leads()),
        points_(job_),
        device_(job_, points_, std::bind_front(&JobRun::tell, this)) {
    // A journal that no results file has caught up with is that of a later run than the file's.
    if (job_.resume && !has_unsaved_journal(job_.output))
      result_.outcomes = earlier_outcomes(job_, points_.settings);
  }

  JobResult finish() {
    if (points_.have_outside_model && !leads_) {
      run_processes_for_leader(job_.options.ranks);
      return {};
    }
    if (points_.have_outside_model) prepare_calls();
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
      destination_.emplace(job_.output, points_.experiments[0].file.stem(),
                           job_.force || job_.resume);
  }

  /// From here on this rank takes all the samples, and any others only run processes for it.
  void prepare_calls() {
    const int threads = device_.named("cpu").threads;
    const Ranks ranks = std::exchange(job_.options.ranks, {});
    points_.calls =
        &calls_.emplace(Dispatcher(threads * ranks.size(), job_.caller, processes_on_ranks(ranks)));
    open_destination();
    if (destination_) calls_->keep_journal(destination_->open_journal(job_.resume));
    if (!job_.options.show_progress) return;
    calls_->show_progress = [this](u64 samples) {
      const std::vector<Result> none;
      job_.options.show_progress({.samples = samples, .results = &none});
    };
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
      if (calls_) calls_->move_journal(journal_of(destination_->path()));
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

  void run_point_on_best_device(std::size_t k) {
    try {
      run_point(k, k == 0);
    } catch (const MoveToGpu&) {
      result_.outcomes.clear();
      run_point(k, false);
    }
    device_.may_move = false;
  }

  void run_point(std::size_t k, bool is_first) {
    const Stopwatch planning;
    const u64 calls_before = calls_ ? calls_->dispatcher().sent : 0;
    PlannedPoint point = std::exchange(points_.planned(k), {});
    for (const std::string& warning : point.plan->warnings) tell(warning);
    if (job_.options.shards > 1) check_mergeable(*point.plan);
    if (is_first) device_.choose(point, result_.outcomes);
    open_destination();
    const double planning_seconds = planning.seconds();
    const std::unique_ptr<Simulation> compiled =
        device_.simulate(point, k, destination_.has_value(),
                         k < result_.outcomes.size() ? &result_.outcomes[k] : nullptr);
    Simulation& simulation = *compiled;

    const std::optional<Outcome> earlier = earlier_outcome(k, *point.plan);
    const auto keep = [&](Outcome outcome) {
      outcome.set = points_.settings[k];
      if (calls_) outcome.calls = calls_->dispatcher().sent - calls_before;
      outcome.compile_seconds += planning_seconds;
      result_.outcomes.resize(std::max(result_.outcomes.size(), k + 1));
      result_.outcomes[k] = std::move(outcome);
      if (!job_.sweeps.empty())
        add_differences(result_.outcomes[0].outputs, result_.outcomes[k].outputs);
    };
    RunOptions options = job_.options;
    options.resume = earlier ? &*earlier : nullptr;
    if (device_.may_move) options.foresee = std::bind_front(&JobDevice::reconsider, &device_);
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
  bool leads_;
  std::optional<Calls> calls_;
  JobPoints points_;
  JobDevice device_;
  std::optional<Destination> destination_;
  Stopwatch since_saved_;
  std::set<std::string> told_;
  JobResult result_;
};

}  // namespace

JobResult run_job(const Job& job) { return JobRun(job).finish(); }

}  // namespace tombola
