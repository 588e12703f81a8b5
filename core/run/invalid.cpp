#include "core/run/invalid.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/support/text.hpp"

namespace tombola {
namespace {

std::string inputs_text(Simulation& simulation, u64 sample) {
  constexpr std::size_t most_shown = 12;
  const Plan& plan = simulation.plan();
  std::vector<const Variable*> inputs;
  std::vector<NodeId> nodes;
  for (const Variable& variable : plan.variables) {
    if (variable.section != Variable::Section::inputs ||
        plan.graph[variable.term.node].shape.size() > (1 << 20))
      continue;
    inputs.push_back(&variable);
    nodes.push_back(variable.term.node);
  }
  if (nodes.empty()) return "";
  const Recording values = simulation.replayer().replay(nodes, sample, 1);
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < inputs.size() && k < 4 * most_shown; ++k) {
    std::vector<std::string> items;
    for (const double x : values[k].items) {
      items.push_back(inputs[k]->term.is_text() ? printable(plan.texts.text(x)) : number_text(x));
      if (items.size() > most_shown) break;
    }
    if (items.size() > most_shown) items.back() = "...";
    const bool is_single = plan.graph[nodes[k]].shape.rank == 0;
    parts.push_back(
        fmt::format("{} = {}", inputs[k]->name, is_single ? items[0] : "[" + joined(items) + "]"));
  }
  return ", where " + joined(parts);
}

/// A note for each of the first few functions that failed in the sample, each on a new line.
std::string failure_notes(Simulation& simulation, u64 sample) {
  constexpr std::size_t most_notes = 3;
  Plan& plan = simulation.plan();
  if (plan.failures.empty()) return "";
  std::vector<NodeId> conditions;
  conditions.reserve(plan.failures.size());
  for (const Failure& failure : plan.failures)
    conditions.push_back(ever_holds(plan.graph, failure.condition));
  const Recording failed = simulation.replayer().replay({plan.graph.stack(conditions)}, sample, 1);
  std::set<std::string> seen;
  std::string notes;
  for (std::size_t k = 0; k < conditions.size() && seen.size() < most_notes; ++k) {
    if (failed[0].items[k] != 1) continue;
    const Failure& failure = plan.failures[k];
    const std::string note = diagnostic(failure.position, "note",
                                        fmt::format("in sample {}, {}", sample, failure.cause));
    if (seen.insert(note).second) notes += "\n" + note;
  }
  return notes;
}

}  // namespace

std::optional<std::string> invalid_counts(const Outcome& outcome) {
  std::map<u64, std::vector<std::string>, std::greater<>> names;
  for (const Result& result : outcome.outputs) {
    const u64 most = std::ranges::max(std::get<std::vector<u64>>(result["invalid"].items));
    if (most > 0) names[most].push_back("'" + result.name + "'");
  }
  if (names.empty()) return std::nullopt;
  std::vector<std::string> parts;
  for (const auto& [count, outputs] : names) {
    parts.push_back(
        parts.empty()
            ? fmt::format(
                  "{} of {} samples {} invalid (NaN, or infinite in a moment) and left out of {}",
                  count, outcome.repetitions(), count == 1 ? "was" : "were", joined(outputs))
            : fmt::format("{} of {}", count, joined(outputs)));
  }
  return joined(parts, "; ");
}

std::optional<std::string> invalid_report(Simulation& simulation, const Outcome& outcome) {
  const std::optional<std::string> counts = invalid_counts(outcome);
  if (!counts) return std::nullopt;
  const Plan& plan = simulation.plan();
  u64 first = UINT64_MAX;
  for (const Result& result : outcome.outputs)
    first = std::min(first, result.first_invalid.value_or(UINT64_MAX));

  std::string command = fmt::format(
      "tombola sample {} --start {} --count 1",
      plan.experiment.file == standard_input ? "-" : shell_word(plan.experiment.file.string()),
      first);
  for (const std::string& one : plan.experiment.overrides) command += " --set " + shell_word(one);
  std::string text =
      fmt::format("{}\n  The first is sample {}{}\n  To see it: {} --device {}", *counts, first,
                  inputs_text(simulation, first), printable(command), outcome.device);
  const bool can_start_later =
      std::ranges::count(plan.sampler_plugin->parameters, "start", &Parameter::name) > 0;
  if (first == 0 && plan.points == Points::fixed && can_start_later) {
    text += fmt::format(
        "\n  Unscrambled point 0 is usually the origin, where distributions such as normal are "
        "infinite; give {} start=1",
        plan.sampler_plugin->name);
  }
  if (!plan.experiment.skip_invalid) text += "\n  If they are expected, write invalid: skip";
  return diagnostic({}, plan.experiment.skip_invalid ? "warning" : "error", text) +
         failure_notes(simulation, first);
}

}  // namespace tombola
