#include "core/app/merge.hpp"

#include <algorithm>

#include "core/estimate/archive.hpp"
#include "core/estimate/stored_formula.hpp"
#include "core/front/plugin_call.hpp"
#include "core/run/history.hpp"
#include "core/run/provenance.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

using Shards = std::vector<std::pair<std::string, Outcome>>;

const PackedWords& last_words(const State& state) {
  return state.final_words ? *state.final_words : *state.words;
}

/// By a name such as "gamma.cdf".
Function built_in_function(const std::string& name, std::size_t arguments) {
  const auto registry = std::make_shared<Registry>();
  const std::size_t dot = name.find('.');
  const Plugin* const plugin = registry->find(name.substr(0, dot));
  if (plugin == nullptr) fail({}, "a formula calls {}, which merge cannot run", printable(name));
  return plugin_function(registry, *plugin, name.substr(dot + 1), arguments);
}

/// Also puts them in order.
void check_complete(Shards& shards) {
  const auto& [first_file, first] = shards.front();
  for (const auto& [file, shard] : shards) {
    std::string why = difference(first, shard);
    if (why.empty() && shard.state.planned_samples != first.state.planned_samples)
      why = "samples differs";
    if (why.empty() && shard.state.shards != first.state.shards) {
      why = fmt::format("one is of {} and the other of {}", counted(shard.state.shards, "shard"),
                        first.state.shards);
    }
    if (!why.empty())
      fail({}, "{} is not a shard of the same run as {}: {}", file, first_file, why);
    if (shard.stopped_by != "samples") {
      fail({}, "{} (shard {}) is unfinished; run it again with --resume", file, shard.state.shard);
    }
  }
  std::ranges::stable_sort(shards, {}, [](const auto& one) { return one.second.state.shard; });
  const u64 count = shards.front().second.state.shards;
  std::vector<std::string> missing;
  u64 expected = 0;
  const auto note_missing = [&](u64 until) {
    if (until > expected)
      missing.push_back(until == expected + 1 ? std::to_string(expected)
                                              : fmt::format("{} to {}", expected, until - 1));
  };
  for (std::size_t k = 0; k < shards.size(); ++k) {
    const u64 shard = shards[k].second.state.shard;
    if (shard < expected)
      fail({}, "shard {} is repeated: it is in {} and in {}", shard, shards[k - 1].first,
           shards[k].first);
    note_missing(shard);
    expected = shard + 1;
  }
  note_missing(count);
  if (!missing.empty())
    fail({}, "shard {} of {} is missing (they count from 0)", joined(missing), count);
}

}  // namespace

Outcome merge_shards(Shards shards) {
  check_complete(shards);
  Outcome whole = shards.back().second;
  State& state = whole.state;
  std::vector<std::unique_ptr<Estimator>> estimators;
  std::vector<Accumulator> accumulators;
  const std::optional<Steering> steering = saved_steering(state);
  Graph graph;
  std::vector<Derived> formulas;
  for (const Result& archive : state.reducers) {
    if (is_formula_archive(archive)) {
      formulas.push_back(restored(archive, graph, built_in_function));
    } else if (!steering || &archive != &state.reducers.back()) {
      accumulators.push_back(estimators.emplace_back(restored(archive))->accumulator);
    }
  }
  const Layout layout(accumulators, static_cast<u32>(whole.replicates));

  whole.samples = 0;
  whole.compile_seconds = whole.run_seconds = 0;
  whole.calls.reset();
  for (const auto& [file, shard] : shards) {
    if (shard.state.words->size() != layout.size() ||
        last_words(shard.state).size() != layout.size() ||
        shard.outputs.size() != whole.outputs.size()) {
      fail({}, "{} is damaged: its state does not fit its outputs", file);
    }
    whole.samples += shard.repetitions();
    whole.compile_seconds += shard.compile_seconds;
    whole.run_seconds += shard.run_seconds;
    if (shard.calls) whole.calls = whole.calls.value_or(0) + *shard.calls;
  }
  const auto merged = [&](const auto& words_of_shard) {
    Words sum = layout.zeros();
    for (const auto& shard : shards) {
      const Words own = layout.zeros();
      words_of_shard(shard.second.state).unpack(own.all());
      layout.merge(sum.all(), own.all());
    }
    for (std::size_t k = 0; k < estimators.size(); ++k)
      estimators[k]->simplify(pooled_words_of(layout, k, sum));
    return sum;
  };
  const auto whole_blocks = [](const State& own) -> const PackedWords& { return *own.words; };
  state.words = std::make_shared<PackedWords>(merged(whole_blocks).all());
  const Words with_partial_block = merged(last_words);
  state.shard = state.first_block = 0;
  state.shards = 1;
  state.final_words = nullptr;

  std::vector<std::pair<u64, Result>> reduced;
  for (std::size_t k = 0; k < estimators.size(); ++k) {
    const u64 place = estimators[k]->place;
    Evidence evidence =
        evidence_of(accumulators[k], layout, k, with_partial_block,
                    static_cast<Points>(state.points), {0, whole.samples}, state.planned_samples);
    for (const auto& shard : shards) {
      if (place < whole.outputs.size()) evidence.shards.push_back(&shard.second.outputs.at(place));
    }
    reduced.emplace_back(place, estimators[k]->result(evidence));
  }
  whole.outputs =
      assembled_outputs(std::move(reduced), formulas, static_cast<Points>(state.points));
  const u64 repetitions = whole.samples;
  if (steering) report_steering(*steering, whole);
  whole.history =
      History(shards.front().second.history, repetitions).with_last(repetitions, whole.outputs);
  add_null_distributions(whole.history, shards.front().second.history);
  return whole;
}

}  // namespace tombola
