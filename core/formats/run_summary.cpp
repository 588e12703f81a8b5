#include "core/formats/run_summary.hpp"

#include <cmath>
#include <map>

#include "core/formats/numbers.hpp"
#include "core/kernel/setup.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

std::string sampling_text(const Outcome& outcome) {
  if (outcome.cases == outcome.samples && outcome.cases > 0)
    return fmt::format("exact, over all {}", counted(outcome.cases, "case"));
  if (outcome.cases > 0)
    return fmt::format("{} of {}", with_commas(outcome.samples), counted(outcome.cases, "case"));
  return fmt::format(
      "{} from {}{}, seed {}", counted(outcome.samples, "sample"), printable(outcome.sampler),
      outcome.replicates > 1 ? fmt::format(" in {} replicates", outcome.replicates) : "",
      outcome.seed);
}

}  // namespace

std::string run_text(const Outcome& outcome) {
  return fmt::format("{}; {}{} on {}", sampling_text(outcome),
                     outcome.calls ? counted(*outcome.calls, "outside call") + "; " : "",
                     duration_text(outcome.run_seconds), printable(outcome.device));
}

std::string swept_text(const Outcome& outcome) {
  std::vector<std::string> set;
  for (const auto& [name, value] : outcome.set)
    set.push_back(printable(fmt::format("{} = {}", name, value)));
  return joined(set);
}

std::vector<std::string> rare_text(const Outcome& outcome) {
  constexpr std::size_t most_named = 6;
  const Result& rare = outcome.rare;
  if (rare.fields.empty()) return {};
  std::vector<std::string> lines{
      fmt::format("The search for the rare event took {}, and chose {} for {}.",
                  counted(rare["search"].count(), "sample"), printable(rare["method"].text(0)),
                  counted(outcome.repetitions(), "repetition"))};
  if (const double saving = rare["saving"].number(); std::isfinite(saving))
    lines.push_back(
        fmt::format("Plain sampling would need {} times the samples for the same error.",
                    significant(saving, 2)));
  std::multimap<double, std::string, std::greater<>> by_share;
  for (std::size_t k = 0; k < rare["inputs"].size(); ++k) {
    if (rare["shares"].number(k) >= 0.01)
      by_share.emplace(rare["shares"].number(k), rare["inputs"].text(k));
  }
  std::vector<std::string> drivers;
  for (const auto& [share, name] : by_share) {
    if (drivers.size() < most_named)
      drivers.push_back(fmt::format("{} ({:.0f}%)", printable(name), 100 * share));
  }
  if (!drivers.empty()) lines.push_back("The event is driven by " + joined(drivers) + ".");
  return lines;
}

std::vector<std::string> caveats(const Outcome& outcome) {
  std::vector<std::string> notes;
  if (outcome.state.shards > 1) {
    notes.push_back(fmt::format("This is shard {}/{}; join them all with tombola merge.",
                                outcome.state.shard, outcome.state.shards));
  }
  if (outcome.stopped_by == "running")
    notes.emplace_back("This is a checkpoint of a run that had not finished.");
  if (outcome.stopped_by == "signal")
    notes.emplace_back("The run was interrupted; --resume continues it.");
  if (outcome.stopped_by == "failure")
    notes.emplace_back("An outside model failed; --resume continues the run.");
  if (outcome.stopped_by == "time") notes.emplace_back("The run stopped at its time limit.");
  if (outcome.stopped_by == "error") notes.emplace_back("The run stopped at its error target.");
  if (outcome.samples < outcome.cases) {
    notes.emplace_back(
        "Partial: part of an ordered space is no sample of it, so there are only counts and the "
        "best so far.");
  }
  const auto points = static_cast<Points>(outcome.state.points);
  if (points == Points::fixed || (points == Points::scrambled && outcome.replicates == 1)) {
    notes.emplace_back("One replicate of quasi-random points has no error bars.");
  }
  for (const TableRows& table : outcome.provenance.tables) {
    if (table.dropped > 0)
      notes.push_back(
          fmt::format("{}: {} for missing values.", printable(table.file), rows_text(table)));
  }
  return notes;
}

std::vector<std::string> output_warnings(const Outcome& outcome) {
  std::vector<std::string> warnings;
  for (const Result& result : outcome.outputs) {
    for (const std::string& text : result.named_warnings())
      warnings.push_back(fmt::format("warning: {}", text));
  }
  return warnings;
}

std::string rows_text(const TableRows& table) {
  return fmt::format("{} read, {} dropped", counted(table.read, "row"), with_commas(table.dropped));
}

}  // namespace tombola
