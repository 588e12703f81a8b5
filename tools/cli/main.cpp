// Reads the command line, and turns errors into messages and exit statuses.
#include <CLI/CLI.hpp>
#include <csignal>

#include "core/run/ranks.hpp"
#include "core/support/embedded.hpp"
#include "core/support/error.hpp"
#include "core/support/signals.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"

namespace tombola::cli {
namespace {

class CommandLine {
 public:
  explicit CommandLine(Ranks& ranks) : ranks_(&ranks) {
    app_.set_version_flag("--version", fmt::format("tombola {}", version()));
    app_.require_subcommand(0, 1);
    add_experiment_commands();
    add_results_commands();
    add_other_commands();
  }

  int run(int count, char** words) {
    try {
      app_.parse(count, words);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      explain(error, count > 1 ? words[1] : "");
    }
    if (!app_.get_subcommands().empty())
      return actions_.at(app_.get_subcommands()[0]->get_name())(options_);
    tell(app_.help());
    return static_cast<int>(ExitStatus::wrong_input);
  }

 private:
  using Action = std::function<int(const Options&)>;

  CLI::App* command(const std::string& name, const std::string& about, Action action) {
    actions_[name] = std::move(action);
    return app_.add_subcommand(name, about);
  }

  CLI::App* experiment_command(const std::string& name, const std::string& about, Action action) {
    CLI::App* const app = command(name, about, std::move(action));
    app->add_option("FILE", options_.file, "The experiment, a YAML file; - for standard input")
        ->required();
    app->add_option("--set", options_.overrides,
                    "Replace a key, or an entry of data, inputs or model")
        ->type_name("NAME=FORMULA")
        ->allow_extra_args(false);
    app->add_option("--device", options_.device, "auto, cpu, gpu or gpu:N");
    app->add_flag("--json", options_.json, "Print JSON");
    return app;
  }

  void add_experiment_commands() {
    CLI::App* const run = experiment_command(
        "run", "Run an experiment, print its results and write them to HDF5",
        [this](const Options& options) { return run_command(options, *ranks_); });
    run->add_option("-o,--output", options_.output,
                    "The results file; results/NAME-001.h5 and so on if left out");
    run->add_option("--sweep", options_.sweeps, "Run each value on the same random numbers")
        ->type_name("NAME=A,B,C")
        ->allow_extra_args(false);
    run->add_option("--threads", options_.threads,
                    "CPU threads; one for each usable core if left out")
        ->check(CLI::Range(1, 4096));
    run->add_option("--checkpoint", options_.checkpoint,
                    "How often to save an unfinished run; 60s if left out");
    run->add_option("--shard", options_.shard, "Do part K of N, counting from 0")->type_name("K/N");
    run->add_option("--mpi", options_.mpi,
                    "Share the run among mpirun's ranks; if left out, yes unless --shard is given")
        ->check(CLI::IsMember({"auto", "on", "off"}));
    run->add_flag("--resume", options_.resume,
                  "Continue or extend the results file, if it is there");
    run->add_flag("--force", options_.force, "Replace the results file, whatever it holds");
    // The Python package gives these two, which the help leaves out.
    CLI::Option* const caller = run->add_option("--caller", options_.caller)->group("");
    run->add_option("--function", options_.functions)
        ->allow_extra_args(false)
        ->needs(caller)
        ->group("");
    run->add_flag("-q,--quiet", options_.quiet, "Print neither progress nor the results as text");

    CLI::App* const sample = experiment_command(
        "sample", "Print some samples' inputs and model values as CSV", sample_command);
    sample->add_option("--start", options_.start, "The first sample's number");
    sample->add_option("--count", options_.count, "How many; 10 if left out");
    CLI::App* const check = experiment_command(
        "check", "Check an experiment, and print its shapes, data and number of cases",
        check_command);
    check
        ->add_option("--show", options_.stage,
                     "Print what a stage of the compiler makes of it instead")
        ->check(CLI::IsMember({"ir", "loops", "source"}))
        ->excludes("--json");
  }

  void add_results_commands() {
    CLI::App* const merge = command("merge", "Join the shards of a run", merge_command);
    merge->add_option("PART", options_.files, "The shards' results files")->required();
    merge->add_option("-o,--output", options_.output, "The results file to write")->required();
    merge->add_flag("--force", options_.force, "Replace the results file, whatever it holds");
    merge->add_flag("--json", options_.json, "Print JSON");

    const auto results_command = [&](const std::string& name, const std::string& about,
                                     Action action) {
      CLI::App* const app = command(name, about, std::move(action));
      app->add_option("RESULTS", options_.file, "A results file")->required();
      return app;
    };
    results_command("show", "Print a results file as run printed it", show_command)
        ->add_flag("--json", options_.json, "Print JSON");
    CLI::App* const page =
        results_command("report", "Write one HTML page of tables and charts", report_command);
    page->add_option("-o,--output", options_.output,
                     "The page to write; beside the results if left out");
    page->add_flag("--log", options_.log, "Open histograms on a log scale");
    CLI::App* const table = results_command("export", "Write one output as CSV", export_command);
    table->add_option("OUTPUT", options_.name, "The output's name")->required();
    table->add_option("-o,--output", options_.output,
                      "The file to write; standard output if left out");
  }

  void add_other_commands() {
    command("list", "Name the samplers, inputs, functions and outputs", list_command)
        ->add_option("--format", options_.kind,
                     "text; markdown, for a reference; or schema, a JSON Schema of experiments")
        ->check(CLI::IsMember({"text", "markdown", "schema"}));
    command("help", "Show the manual of one of those, or of a command",
            [this](const Options& options) {
              if (!options.name.empty() && !actions_.contains(options.name))
                return help_command(options);
              const CLI::App* const about =
                  options.name.empty() ? &app_ : app_.get_subcommand(options.name);
              print(about->get_formatter()->make_help(
                  about, options.name.empty() ? "tombola" : "tombola " + options.name,
                  CLI::AppFormatMode::Normal));
              return 0;
            })
        ->add_option("NAME", options_.name, "What to explain, or a plugin's header");
    command("doctor", "Describe this machine's compiler, GPU and cache", doctor_command);

    CLI::App* const start =
        command("new", "Write a working start for an experiment or a plugin", new_command);
    start->add_option("KIND", options_.kind, "experiment, sampler, input or function")->required();
    start->add_option("NAME", options_.name, "Its name, and that of its files")->required();
    CLI::App* const verify =
        command("verify", "Check that a plugin keeps the contract's rules", verify_command);
    verify->add_option("PLUGIN", options_.name, "A plugin's header, or the name of a built-in")
        ->required();
    verify
        ->add_option("--call", options_.calls,
                     "A call to check, in place of the manifest's examples")
        ->type_name("FORMULA")
        ->allow_extra_args(false);
  }

  [[noreturn]] void explain(const CLI::ParseError& error, const std::string& first_word) const {
    std::vector<std::string> known;
    if (app_.get_subcommands().empty()) {
      for (const auto& action : actions_) known.push_back(action.first);
      fail({}, "unknown command '{}'{}", printable(first_word),
           suggestion(first_word, known, "commands"));
    }
    const CLI::App* const chosen = app_.get_subcommands()[0];
    for (const CLI::Option* const option : chosen->get_options())
      known.push_back(option->get_name());
    const std::vector<std::string> unknown = chosen->remaining();
    const std::string advice = unknown.empty() ? "" : suggestion(unknown[0], known);
    fail({}, "{}{}", printable(error.what()),
         advice.empty() ? fmt::format("; see tombola help {}", chosen->get_name()) : advice);
  }

  CLI::App app_{
      "A Monte Carlo engine: YAML in, one kernel for CPU or GPU, estimates with error bars out.",
      "tombola"};
  Options options_;
  std::map<std::string, Action> actions_;
  Ranks* ranks_;
};

}  // namespace
}  // namespace tombola::cli

int main(int count, char** words) {
  using namespace tombola;
  const ExitTrap exit_trap;
  // A file that outgrows its limit is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  Ranks ranks;
  auto status = static_cast<int>(ExitStatus::machine_failed);
  try {
    const int finished = cli::CommandLine(ranks).run(count, words);
    ranks.leave();
    return finished;
  } catch (const Error& error) {
    cli::tell(error.what());
    status = static_cast<int>(error.status());
  } catch (const Interrupted& interruption) {
    status = 128 + interruption.signal;
  } catch (const std::bad_alloc&) {
    cli::tell("tombola: error: out of memory");
  } catch (const std::exception& error) {
    cli::tell(diagnostic({}, "error", error.what()));
  }
  ranks.abort(status);
  return status;
}
