#include <atomic>
#include <csignal>

#include "core/results/json.hpp"
#include "core/results/printout.hpp"
#include "core/run/job.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/progress_bar.hpp"

namespace tombola::cli {
namespace {

std::atomic<int> caught_signal = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// From here on a signal ends the run after the current round, and its results are saved.
void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { caught_signal = signal; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

void read_shard(const std::string& text, RunOptions& options) {
  if (text.empty()) return;
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() == 2) {
    options.shard = whole_option("--shard", std::string(parts[0]));
    options.shards = whole_option("--shard", std::string(parts[1]));
  }
  if (parts.size() != 2 || options.shard >= options.shards || options.shards > (1 << 20)) {
    fail({}, "--shard takes K/N, with K from 0 to N - 1, not '{}'", printable(text));
  }
}

}  // namespace

int run_command(const Options& options, const Ranks& ranks) {
  Job job{.file = options.file,
          .overrides = options.overrides,
          .sweeps = options.sweeps,
          .device = options.device,
          .threads = options.threads,
          .output = options.output,
          .force = options.force,
          .resume = options.resume,
          .options = {.ranks = ranks,
                      .checkpoint_seconds = read_duration(options.checkpoint, "--checkpoint", {})}};
  read_shard(options.shard, job.options);

  ProgressBar bar;
  const bool chatty = !options.quiet && ranks.leads();
  job.options.interrupted = [] { return caught_signal != 0; };
  if (chatty) job.options.show_progress = [&](const Progress& progress) { bar.show(progress); };
  job.tell = [&](const std::string& message) {
    bar.clear();
    tell(message);
  };
  job.starting = [&](const Plan& plan) {
    catch_signals();
    if (chatty && plan.enumerates())
      job.tell(fmt::format("Visiting {}", counted(plan.samples, "case")));
    bar.start(plan.enumerates());
  };
  const JobResult result = run_job(job);
  bar.clear();

  if (ranks.leads() && options.json) print(results_json(result.outcomes, result.file) + "\n");
  if ((chatty || result.unsaved) && !options.json) print(printout(result.outcomes, result.file));
  if (result.unsaved) throw Error(*result.unsaved);
  for (const Outcome& outcome : result.outcomes) {
    if (outcome.stopped_by == "signal")
      return 128 + (caught_signal != 0 ? caught_signal.load() : SIGTERM);
  }
  return static_cast<int>(result.invalid ? ExitStatus::invalid_samples : ExitStatus::done);
}

}  // namespace tombola::cli
