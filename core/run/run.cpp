#include "core/run/run.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/run/agreement.hpp"
#include "core/run/history.hpp"
#include "core/run/provenance.hpp"
#include "core/run/stopping.hpp"
#include "core/support/stopwatch.hpp"

namespace tombola {
namespace {

constexpr double round_seconds = 0.1;
/// The share of a run that may go on estimates that are only for plots and the progress bar.
constexpr double looking_share = 0.03;

/// k/n of x, rounded down.
u64 part_of(u64 x, u64 k, u64 n) { return static_cast<u64>(static_cast<__uint128_t>(x) * k / n); }

class Run {
 public:
  Run(Simulation& simulation, const RunOptions& options)
      : simulation_(&simulation),
        plan_(&simulation.plan()),
        options_(&options),
        outcome_(describe(simulation)),
        per_block_(simulation.engine().block_points * plan_->replicates),
        calls_outside_(simulation.feed().calls_outside()) {
    const u64 blocks = (plan_->samples - 1) / per_block_ + 1;
    State& state = outcome_.state;
    state.shard = options.shard;
    state.shards = options.shards;
    state.planned_samples = plan_->samples;
    state.first_block = next_ = part_of(blocks, options.shard, options.shards);
    end_ =
        std::min(part_of(blocks, options.shard + 1, options.shards), plan_->samples / per_block_);
    has_partial_block_ = options.shard + 1 == options.shards && plan_->samples % per_block_ != 0;
    // A halted round spoils the engine's words, so such a run must keep copies.
    if (options.ranks.size() == 1 && !simulation.can_halt())
      engine_words_ = simulation.engine().host_words();
    if (options.resume != nullptr) {
      check_resumable(*options.resume, outcome_);
      if (options.resume->state.words->size() != simulation.layout().size())
        fail({}, "cannot resume: the file's state is damaged");
      if (engine_words_) options.resume->state.words->unpack(engine_words_->all());
      next_ = options.resume->state.next_block;
      history_ = History(options.resume->history, samples_done().count);
    }
    resumed_at_ = kept_next_ = next_;
    const std::optional<StopRule>& stop = plan_->experiment.stop;
    if (stop && stop->has_target()) target_.emplace(*plan_);
    time_limit_ = stop && stop->seconds ? *stop->seconds : HUGE_VAL;
    // The first round gives every thread a block.
    round_ = std::bit_ceil(
        (simulation.engine().width * options.ranks.size() - 1) / plan_->replicates + 1);
    std::array agreed{static_cast<double>(round_)};
    options.ranks.agree_on_greatest(agreed);
    least_round_ = round_ = std::lround(agreed[0]);
    if (!calls_outside_) return;
    // From its first round on, the file belongs to this run, as the journal beside it does.
    last_checkpoint_ = -HUGE_VAL;
    least_round_ = round_ =
        std::bit_ceil((simulation.feed().fewest_samples() - 1) / per_block_ + 1);
    most_round_ = std::bit_floor(std::max<u64>(simulation.feed().most_samples() / per_block_, 1));
  }

  Outcome finish() {
    std::string reason = at_check() && is_met() ? "error" : "";
    if (reason.empty() && is_interrupted_at_start()) reason = "signal";
    while (reason.empty() && next_ < end_) reason = round();
    if (reason.empty()) reason = "samples";
    fill_outcome(reason);
    if (failure_) {
      if (options_->checkpoint) options_->checkpoint(outcome_);
      std::rethrow_exception(failure_);
    }
    if (!plan_->enumerates())
      std::ranges::move(simulation_->feed().warnings(), std::back_inserter(outcome_.warnings));
    if (target_) target_->warn_of_binning(outcome_.outputs);
    if (target_ && reason != "error" && reason != "signal" && options_->ranks.leads()) {
      if (const std::optional<std::string> name = target_->unmet(outcome_.outputs)) {
        outcome_.warnings.push_back(diagnostic(
            {}, "warning",
            fmt::format("stopped by {} before '{}' reached the error target", reason, *name)));
      }
    }
    return std::move(outcome_);
  }

 private:
  SampleRange samples_done() const {
    return {outcome_.state.first_block * per_block_,
            (next_ - outcome_.state.first_block) * per_block_};
  }
  bool at_check() const { return target_ && next_ > 0 && target_->next_check(next_ - 1) == next_; }

  /// All ranks' accumulators, with those of the run that was resumed. More samples may change them.
  std::shared_ptr<Words> snapshot() {
    if (halted_ && kept_words_) return kept_words_;
    std::shared_ptr<Words> words = engine_words_;
    if (!words) {
      words = std::make_shared<Words>(simulation_->layout().zeros());
      if (options_->resume != nullptr && options_->ranks.leads())
        options_->resume->state.words->unpack(words->all());
      if (!halted_) simulation_->engine().merge_into(*words);
      options_->ranks.merge(*words, simulation_->layout());
    }
    simulation_->simplify(*words);
    if (simulation_->can_halt()) std::tie(kept_words_, kept_next_) = std::pair(words, next_);
    return words;
  }

  void look() {
    const Stopwatch looking;
    const std::shared_ptr<Words> words = snapshot();
    if (options_->ranks.leads()) latest_ = simulation_->results(*words, samples_done(), false);
    if (std::has_single_bit(next_)) history_.add(samples_done().count, latest_);
    looking_seconds_ += last_look_seconds_ = looking.seconds();
    last_look_ = clock_.seconds();
  }

  bool is_met() {
    look();
    std::array met{options_->ranks.leads() && !target_.value().unmet(latest_) ? 1.0 : 0.0};
    options_->ranks.agree_on_greatest(met);
    if (met[0] == 0 && options_->ranks.leads() && options_->foresee) {
      const auto done = static_cast<double>(samples_done().count);
      options_->foresee(done, done * target_.value().growth_needed(latest_));
    }
    return met[0] > 0;
  }

  bool sees_signal() const { return options_->interrupted && options_->interrupted(); }

  /// Or a sweep whose points each take one round would never see the signal.
  bool is_interrupted_at_start() const {
    const bool has_work = next_ < end_ || (has_partial_block_ && options_->resume == nullptr);
    std::array seen{has_work && sees_signal() ? 1.0 : 0.0};
    options_->ranks.agree_on_greatest(seen);
    return seen[0] > 0;
  }

  /// Runs the outside models for some blocks, and returns for how many. After a failure or a signal
  /// that is fewer: some of those whose results had all come in.
  u64 call_outside(u64 first, u64 count) {
    if (!calls_outside_) return count;
    const auto show = [&](u64 taken) {
      if (options_->show_progress) options_->show_progress(progress(taken));
    };
    for (; count > 0; count /= 2) {
      try {
        simulation_->call_outside(
            {first * per_block_, std::min(count * per_block_, plan_->samples - first * per_block_)},
            [&](u64 done) { show((first - resumed_at_) * per_block_ + done); });
        break;
      } catch (const Interrupted&) {
        if (!options_->interrupted && !failure_) failure_ = std::current_exception();
      } catch (const Error&) {
        failure_ = std::current_exception();
      }
    }
    return count;
  }

  std::string unfinished_reason() const { return failure_ ? "failure" : "signal"; }

  /// Takes this rank's share. If any rank had to give its blocks up, all go back to the last snapshot.
  bool run_blocks(u64 first, u64 count) {
    Engine& engine = simulation_->engine();
    std::array halted{0.0};
    try {
      if (count > 0)
        engine.run(first * engine.block_points, count, plan_->samples - 1,
                   [&] { return sees_signal(); });
    } catch (const Interrupted&) {
      halted[0] = 1;
    }
    if (simulation_->can_halt()) options_->ranks.agree_on_greatest(halted);
    halted_ = halted[0] > 0;
    if (halted_) next_ = kept_next_;
    return !halted_;
  }

  bool take_blocks(u64 count) {
    const Ranks& ranks = options_->ranks;
    const u64 ready = call_outside(next_, count);
    const u64 first = part_of(ready, ranks.rank(), ranks.size());
    if (!run_blocks(next_ + first, part_of(ready, ranks.rank() + 1, ranks.size()) - first))
      return false;
    next_ += ready;
    return ready == count;
  }

  /// Returns the reason to stop, if there is one.
  std::string round() {
    u64 count = std::min({round_, most_round_, end_ - next_});
    if (target_) count = std::min(count, target_->next_check(next_) - next_);
    // Rounds end on powers of two, where the history is kept. At first they leave threads idle for
    // that, if all such rounds together take only a moment.
    const bool is_brief = simulation_->cost() < 1e5 && !plan_->enumerates() && !calls_outside_ &&
                          !simulation_->can_halt() &&
                          last_round_seconds_ * std::bit_width(least_round_ / (next_ + 1)) < 0.005;
    if (next_ >= least_round_ || is_brief) {
      count = std::min(count, std::bit_ceil(next_ + 1) - next_);
    } else {
      count = std::min(count, least_round_ - next_);
    }
    const Stopwatch timing;
    if (!take_blocks(count)) return unfinished_reason();

    const bool leads = options_->ranks.leads();
    const double now = clock_.seconds();
    // Merging a word takes about two nanoseconds.
    const double look_cost =
        std::max(last_look_seconds_, 2e-9 * static_cast<double>(simulation_->layout().size()));
    const bool worth_looking =
        std::has_single_bit(next_) || (options_->show_progress && now - last_look_ > 0.5);
    const bool may_look =
        looking_seconds_ + look_cost < 0.03 + looking_share * now && !plan_->enumerates();
    std::array facts{
        timing.seconds(),
        now,
        sees_signal() ? 1.0 : 0.0,
        leads && options_->checkpoint && now - last_checkpoint_ >= options_->checkpoint_seconds
            ? 1.0
            : 0.0,
        leads && worth_looking && may_look ? 1.0 : 0.0,
        simulation_->can_halt() && now - last_kept_ > std::max(1.0, 30 * look_cost) ? 1.0 : 0.0};
    options_->ranks.agree_on_greatest(facts);
    const auto [took, elapsed, interrupted, checkpoint_due, look_due, keep_due] = facts;

    last_round_seconds_ = took;
    // An outside model's workers wait for each other at the end of a round, so its rounds are long.
    const double seconds =
        std::clamp(time_limit_ - elapsed, 0.0, calls_outside_ ? HUGE_VAL : round_seconds);
    const double fitting = static_cast<double>(count) * seconds / std::max(took, 1e-6);
    round_ = std::max(
        least_round_,
        std::bit_floor(static_cast<u64>(std::min(fitting, 4 * static_cast<double>(round_)))));

    if (at_check() && is_met()) return "error";
    if (next_ == end_) return "";
    if (interrupted > 0) return "signal";
    if (elapsed >= time_limit_) return "time";
    if (look_due > 0 && !at_check()) look();
    if (keep_due > 0) {
      snapshot();
      last_kept_ = elapsed;
    }
    // Making the results replays the samples that they show, and those points are never forgotten.
    const bool forgets = calls_outside_ && plan_->calls->is_full();
    if (checkpoint_due > 0 || forgets) {
      fill_outcome("running");
      if (leads && options_->checkpoint) options_->checkpoint(outcome_);
      if (forgets) plan_->calls->forget();
      last_checkpoint_ = clock_.seconds();
    }
    if (leads && options_->show_progress)
      options_->show_progress(progress((next_ - resumed_at_) * per_block_));
    return "";
  }

  /// When so many samples have been taken since the run began or was resumed.
  Progress progress(u64 taken) const {
    // An outside model's first samples were computed for the pilot.
    const double now = clock_.seconds() + (calls_outside_ ? simulation_->pilot_seconds() : 0);
    const u64 first = outcome_.state.first_block * per_block_;
    const u64 done = resumed_at_ * per_block_ - first + taken;
    const u64 all = (has_partial_block_ ? plan_->samples : end_ * per_block_) - first;
    Progress progress{.samples = done, .results = &latest_};
    double left = time_limit_ - clock_.seconds();
    if (plan_->samples != UINT64_MAX && taken > 0)
      left = std::min(left, now * static_cast<double>(all - done) / static_cast<double>(taken));
    if (std::isinf(left)) return progress;
    progress.seconds_left = left = std::max(left, 0.0);
    progress.share =
        std::max(now / (now + left), static_cast<double>(done) / static_cast<double>(all));
    return progress;
  }

  /// The state holds whole blocks. A last, partial one is taken after it, and again on extension.
  void fill_outcome(const std::string& reason) {
    State& state = outcome_.state;
    state.next_block = next_;
    std::shared_ptr<Words> words = snapshot();
    state.words = std::make_shared<PackedWords>(words->all());
    SampleRange samples = samples_done();
    if (reason == "samples" && has_partial_block_) {
      if (call_outside(next_, 1) == 0 || !run_blocks(next_, options_->ranks.leads() ? 1 : 0))
        return fill_outcome(unfinished_reason());
      words.reset();
      words = snapshot();
      samples.count = plan_->samples - samples.first;
      if (options_->shards > 1) state.final_words = std::make_shared<PackedWords>(words->all());
    }
    outcome_.stopped_by = reason;
    if (!options_->ranks.leads()) return;
    const double compiling_before = simulation_->effort().seconds;
    outcome_.outputs = simulation_->results(*words, samples, true);
    const Effort effort = simulation_->effort();
    replay_compiling_ += effort.seconds - compiling_before;
    outcome_.samples = samples.count;
    if (plan_->rare) report_steering(plan_->rare->steering.value(), outcome_);
    outcome_.history = history_.with_last(samples.count, outcome_.outputs);
    add_null_distributions(outcome_.history, simulation_->null_distributions(outcome_.outputs));
    outcome_.compiled = effort.compiled;
    outcome_.compile_seconds = effort.seconds;
    outcome_.run_seconds = simulation_->pilot_seconds() + clock_.seconds() - replay_compiling_;
  }

  Simulation* simulation_;
  const Plan* plan_;
  const RunOptions* options_;
  Outcome outcome_;
  /// If not null, the engine's own accumulators hold the whole run, and need no copy.
  std::shared_ptr<Words> engine_words_;
  /// The samples in one block of every replicate.
  u64 per_block_;
  bool calls_outside_;
  /// Of an outside model. It is thrown once the samples before it have been saved.
  std::exception_ptr failure_;
  /// Whole blocks: the next to take, and the end of this shard's.
  u64 next_ = 0;
  u64 end_ = 0;
  u64 resumed_at_ = 0;
  bool has_partial_block_ = false;
  /// Where a sample can take so long that blocks are given up on a signal: the last snapshot.
  std::shared_ptr<Words> kept_words_;
  u64 kept_next_ = 0;
  double last_kept_ = 0;
  bool halted_ = false;
  u64 round_ = 1;
  u64 least_round_ = 1;
  u64 most_round_ = UINT64_MAX;

  std::optional<ErrorTarget> target_;
  double time_limit_ = 0;
  History history_;
  std::vector<Result> latest_;
  Stopwatch clock_;
  double last_checkpoint_ = 0;
  double last_round_seconds_ = 0;
  double last_look_ = 0;
  double last_look_seconds_ = 0;
  double looking_seconds_ = 0;
  double replay_compiling_ = 0;
};

}  // namespace

Outcome run(Simulation& simulation, const RunOptions& options) {
  require_same_run(simulation, options);
  return Run(simulation, options).finish();
}

}  // namespace tombola
