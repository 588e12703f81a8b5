#include "core/run/agreement.hpp"

#include <algorithm>

#include "core/run/provenance.hpp"
#include "core/support/hash.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// The names on the lines that only one of the two listings has. A line is NAME, a tab and a hash.
std::vector<std::string> differing_names(std::string_view first, std::string_view second) {
  std::map<std::string_view, int> sides;
  for (const std::string_view line : split(first, '\n')) sides[line] |= 1;
  for (const std::string_view line : split(second, '\n')) sides[line] |= 2;
  std::set<std::string> names;
  for (const auto& [line, side] : sides) {
    if (side != 3) names.emplace(line.substr(0, line.find('\t')));
  }
  return {names.begin(), names.end()};
}

std::string stop_rule_text(const std::optional<StopRule>& stop) {
  if (!stop) return "";
  std::string text = fmt::format("{} {} {}", stop->error.value_or(-1),
                                 stop->relative_error.value_or(-1), stop->seconds.value_or(-1));
  for (const Named& output : stop->outputs) text += " " + output.name;
  return text;
}

}  // namespace

void require_agreement(const Ranks& ranks, const Pairs& values) {
  if (ranks.size() == 1) return;
  // It is never empty, so the first listing is the leader's.
  std::string listing = "\n";
  for (const auto& [name, value] : values)
    listing += fmt::format("{}\t{}\n", printable(name), hash_of(value));
  const std::vector<std::string> names = differing_names(ranks.agree_on_first(listing), listing);
  const std::string mismatch = ranks.agree_on_first(
      names.empty() ? ""
                    : fmt::format("{} {} between rank 0 and rank {}", joined(names),
                                  names.size() == 1 ? "differs" : "differ", ranks.rank()));
  if (mismatch.empty()) return;
  fail({},
       "the MPI ranks were given different experiments: {}; give them all the same one, or use "
       "--mpi off to run each alone",
       mismatch);
}

void require_same_run(const Simulation& simulation, const RunOptions& options) {
  if (options.ranks.size() == 1) return;
  const Plan& plan = simulation.plan();
  const Outcome outcome = describe(simulation);
  Pairs values = outcome.provenance.parts;
  for (const auto& [name, hash] : outcome.provenance.data_files)
    values.emplace_back("the data file " + name, hash);
  for (const auto& [name, text] : outcome.provenance.plugins)
    values.emplace_back("the plugin " + name, text);
  values.insert(
      values.end(),
      {{"samples", std::to_string(plan.samples)},
       {"stop", stop_rule_text(plan.experiment.stop)},
       {"invalid", std::to_string(outcome.state.skips_invalid)},
       {"--shard", fmt::format("{}/{}", options.shard, options.shards)},
       {"the progress that --resume finds",
        options.resume != nullptr ? std::to_string(options.resume->state.next_block) : ""},
       {"the kind of device", simulation.device().gpu ? "gpu" : "cpu"},
       {"tombola's version", outcome.version}});
  require_agreement(options.ranks, values);
  // Most differences above change the kernel too, so it is named only when nothing else is.
  require_agreement(options.ranks, {{"the kernel (the order of entries, or tombola's build)",
                                     outcome.state.fingerprint}});
}

}  // namespace tombola
