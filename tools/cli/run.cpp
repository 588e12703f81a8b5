#include <fcntl.h>

#include <csignal>

#include "core/app/job.hpp"
#include "core/formats/json.hpp"
#include "core/formats/printout.hpp"
#include "core/support/signals.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/progress_bar.hpp"

namespace tombola::cli {
namespace {

/// From here until the process exits, a signal ends the run after the current round, and its results
/// are saved.
void catch_signals() { [[maybe_unused]] static const SignalTrap* const trap = new SignalTrap; }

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

int run_command(const Options& options, Ranks& ranks) {
  // A script starts its background jobs with SIGINT ignored, but a run always stops for it.
  std::signal(SIGINT, SIG_DFL);
  if (options.mpi == "on" || (options.mpi == "auto" && options.shard.empty()))
    ranks = Ranks::join(options.mpi == "on");
  // The caller waits for the socket to close, so no program that this one starts may hold it.
  if (options.caller >= 0) fcntl(options.caller, F_SETFD, FD_CLOEXEC);
  Job job{.file = options.file,
          .overrides = options.overrides,
          .sweeps = options.sweeps,
          .device = options.device,
          .threads = options.threads,
          .functions = options.functions,
          .caller = options.caller,
          .output = options.output,
          .force = options.force,
          .resume = options.resume,
          .options = {.ranks = ranks,
                      .checkpoint_seconds = read_duration(options.checkpoint, "--checkpoint", {})}};
  read_shard(options.shard, job.options);

  ProgressBar bar;
  const bool chatty = !options.quiet && ranks.leads();
  job.options.interrupted = [] { return noted_signal() != 0; };
  if (chatty) job.options.show_progress = [&](const Progress& progress) { bar.show(progress); };
  job.tells_output_warnings = !chatty || options.json || !prints_to_terminal();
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
      return 128 + (noted_signal() != 0 ? noted_signal() : SIGTERM);
  }
  return static_cast<int>(result.invalid ? ExitStatus::invalid_samples : ExitStatus::done);
}

}  // namespace tombola::cli
