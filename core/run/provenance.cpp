#include "core/run/provenance.hpp"

#include <algorithm>

#include "core/backend/cuda/cuda.hpp"
#include "core/estimate/archive.hpp"
#include "core/estimate/stored_formula.hpp"
#include "core/support/embedded.hpp"
#include "core/support/hash.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// The same for formulas that differ only in spacing, quoting and spare parentheses.
std::string canonical(const Formula& formula) {
  const bool is_number = formula.kind == Formula::Kind::number;
  std::string text =
      fmt::format("{}={}:{}(", formula.keyword, static_cast<int>(formula.kind),
                  is_number ? fmt::format("{:a}", formula.number) : hash_of(formula.text));
  for (const Formula& part : formula.parts) text += canonical(part) + ",";
  return text + ")";
}

std::string canonical(const Entry& entry) {
  std::string text = entry.is_function() || entry.is_item() ? canonical(entry.key) : "";
  if (entry.command) {
    for (const std::string& word : entry.command->words) text += hash_of(word);
    for (const auto& [name, length] : entry.command->results)
      text += fmt::format(";{}{}", hash_of(name), length);
    return text;
  }
  if (!entry.block) return text + canonical(entry.formula);
  for (const auto* const lines : {&entry.block->start, &entry.block->lines}) {
    for (const Entry& line : *lines) text += line.name + ":" + canonical(line);
    text += ';';
  }
  for (const auto& [key, formula] : entry.block->settings) text += key + ":" + canonical(formula);
  return text;
}

Pairs parts_of(const Plan& plan) {
  const Experiment& experiment = plan.experiment;
  std::string correlations;
  for (const Correlation& one : experiment.correlations)
    correlations += one.first.name + " " + one.second.name + canonical(one.rho);
  const bool has_arguments = experiment.sampler && !experiment.sampler->parts.empty();
  Pairs parts{{"seed", std::to_string(experiment.seed)},
              {"sampler",
               plan.sampler_plugin->name + (has_arguments ? canonical(*experiment.sampler) : "")},
              {"replicates", std::to_string(plan.replicates)},
              {"precision", experiment.single_precision ? "single" : "double"},
              {"correlations", correlations}};
  if (experiment.rare) parts.emplace_back("rare", canonical(*experiment.rare));
  for (const std::string& name : experiment.supplied_functions)
    parts.emplace_back(fmt::format("the supplied function '{}'", name), "");
  if (plan.sampler_plugin->has_trait("fixed_length")) {
    parts.emplace_back("samples (on which the points of " + plan.sampler_plugin->name + " depend)",
                       std::to_string(plan.samples));
  }
  for (const auto& [section, entries] : {std::pair("data", &experiment.data),
                                         {"inputs", &experiment.inputs},
                                         {"model", &experiment.model},
                                         {"outputs", &experiment.outputs}}) {
    for (const Entry& entry : *entries)
      parts.emplace_back(
          fmt::format("'{}' in {}", entry.name + (entry.is_function() ? "()" : ""), section),
          canonical(entry));
  }
  for (auto& part : parts) part.second = hash_of(part.second);
  return parts;
}

/// Each file's name, from the experiment's folder, and its text.
Pairs texts_of(const auto& sources, const Experiment& experiment) {
  const Path folder = experiment.file.parent_path().lexically_normal();
  Pairs texts;
  for (const auto& source : sources)
    texts.emplace_back(Path(source->name).lexically_proximate(folder), source->text);
  return texts;
}

std::string processor_name() {
  std::string info;
  try {
    info = read_file("/proc/cpuinfo", 64 << 20);
  } catch (const Error&) {
    return "CPU";
  }
  const std::size_t colon = info.find(':', info.find("model name"));
  return colon == std::string::npos
             ? "CPU"
             : std::string(trimmed(info.substr(colon + 1, info.find('\n', colon) - colon - 1)));
}

/// The names whose values differ, or that only one of the lists has.
std::vector<std::string> changes(const Pairs& earlier, const Pairs& now, std::string_view prefix) {
  std::set<std::string> names;
  for (const auto& [first, second] : {std::pair(&earlier, &now), {&now, &earlier}}) {
    const std::set<Pairs::value_type> others(second->begin(), second->end());
    for (const auto& pair : *first) {
      if (!others.contains(pair)) names.insert(std::string(prefix) + printable(pair.first));
    }
  }
  return {names.begin(), names.end()};
}

/// What differs in the experiment's own text, and in the files that it includes.
std::vector<std::string> changes_of_text(const Provenance& earlier, const Pairs& parts,
                                         const Pairs& included) {
  std::vector<std::string> changed = changes(earlier.parts, parts, "");
  std::ranges::move(changes(earlier.included, included, "the included file "),
                    std::back_inserter(changed));
  return changed;
}

std::string what_differs(const std::vector<std::string>& changed) {
  return joined(changed) + (changed.size() == 1 ? " differs" : " differ");
}

constexpr std::string_view resume_advice = "use --force to start again, or another -o";

}  // namespace

Outcome describe(const Simulation& simulation) {
  const Plan& plan = simulation.plan();
  const Experiment& experiment = plan.experiment;
  const Device& device = simulation.device();
  Outcome outcome{.version = std::string(version()),
                  .title = experiment.title,
                  .sampler = plan.sampler_plugin->name,
                  .device = device.name(),
                  .machine = device.gpu ? survey_gpus().names.at(*device.gpu) : processor_name(),
                  .seed = experiment.seed,
                  .replicates = plan.replicates,
                  .cases = plan.enumerates() ? plan.samples : 0,
                  .provenance = {.file = experiment.file,
                                 .yaml = experiment.source->text,
                                 .overrides = experiment.overrides,
                                 .parts = parts_of(plan)},
                  .state = {.fingerprint = simulation.fingerprint(),
                            .points = static_cast<u64>(plan.points),
                            .skips_invalid = experiment.skip_invalid ? 1U : 0U}};
  outcome.provenance.included = texts_of(experiment.included, experiment);
  outcome.provenance.plugins = texts_of(plan.registry->user_sources(), experiment);
  for (const DataFile& file : plan.data_files) {
    outcome.provenance.data_files.emplace_back(file.name, file.hash);
    if (file.rows > 0)
      outcome.provenance.tables.push_back({file.name, file.rows + file.dropped, file.dropped});
  }
  for (const Path library : plan.registry->libraries())
    outcome.provenance.data_files.emplace_back(library.filename(),
                                               hash_of(read_file(library, SIZE_MAX / 2)));
  for (const PlannedOutput& output : plan.outputs)
    outcome.state.reducers.push_back(archived(*output.estimator));
  for (const Derived& formula : plan.formulas) outcome.state.reducers.push_back(archived(formula));
  if (plan.rare) outcome.state.reducers.push_back(archived(plan.rare->steering.value()));
  return outcome;
}

std::string difference(const Outcome& earlier, const Outcome& now) {
  std::vector<std::string> changed =
      changes_of_text(earlier.provenance, now.provenance.parts, now.provenance.included);
  std::ranges::move(
      changes(earlier.provenance.data_files, now.provenance.data_files, "the data file "),
      std::back_inserter(changed));
  std::ranges::move(changes(earlier.provenance.plugins, now.provenance.plugins, "the plugin "),
                    std::back_inserter(changed));
  if (!changed.empty()) return what_differs(changed);
  const auto kind = [](const Outcome& outcome) { return outcome.device.substr(0, 3); };
  if (kind(earlier) != kind(now)) {
    return fmt::format("the kind of device differs ({} and {}), and they round differently",
                       printable(kind(earlier)), printable(kind(now)));
  }
  if (earlier.state.fingerprint == now.state.fingerprint) return "";
  if (earlier.version != now.version) {
    return fmt::format("the kernel differs between tombola {} and {}", printable(earlier.version),
                       printable(now.version));
  }
  return "the kernel differs: entries were reordered, or tombola was built otherwise";
}

void check_same_parts(const Outcome& earlier, const Plan& plan) {
  const std::vector<std::string> changed = changes_of_text(
      earlier.provenance, parts_of(plan), texts_of(plan.experiment.included, plan.experiment));
  if (!changed.empty()) fail({}, "cannot resume: {}; {}", what_differs(changed), resume_advice);
}

void check_resumable(const Outcome& earlier, const Outcome& now) {
  if (const std::string why = difference(earlier, now); !why.empty())
    fail({}, "cannot resume: {}; {}", why, resume_advice);
  const State& was = earlier.state;
  const State& is = now.state;
  if (was.shard != is.shard || was.shards != is.shards ||
      (is.shards > 1 && was.planned_samples != is.planned_samples)) {
    fail({}, "cannot resume: the file holds shard {}/{} of {} samples; {}", was.shard, was.shards,
         with_commas(was.planned_samples), resume_advice);
  }
  if (earlier.repetitions() > is.planned_samples) {
    fail({}, "cannot resume: the file already holds {} samples, more than the {} asked for; {}",
         with_commas(earlier.repetitions()), with_commas(is.planned_samples), resume_advice);
  }
}

}  // namespace tombola
