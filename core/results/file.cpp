#include "core/results/file.hpp"

#include <algorithm>

#include "core/results/fields.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

using hdf5::attribute;
using hdf5::Handle;

/// Calls `use(name, member)` for each attribute of a run, and of its state.
template <class O, class F> void for_each_attribute(O& outcome, F use) {
  use("version", outcome.version);
  use("title", outcome.title);
  use("seed", outcome.seed);
  use("sampler", outcome.sampler);
  use("samples", outcome.samples);
  use("replicates", outcome.replicates);
  use("cases", outcome.cases);
  use("device", outcome.device);
  use("machine", outcome.machine);
  use("stopped_by", outcome.stopped_by);
  use("compile_seconds", outcome.compile_seconds);
  use("run_seconds", outcome.run_seconds);
}

template <class S, class F> void for_each_state_attribute(S& state, F use) {
  use("fingerprint", state.fingerprint);
  use("points", state.points);
  use("skips_invalid", state.skips_invalid);
  use("shard", state.shard);
  use("shards", state.shards);
  use("planned_samples", state.planned_samples);
  use("first_block", state.first_block);
  use("next_block", state.next_block);
}

auto writer_to(hid_t object) {
  return
      [object](const char* name, const auto& value) { hdf5::set_attribute(object, name, value); };
}
auto reader_from(hid_t object) {
  return [object]<class T>(const char* name, T& value) { value = attribute<T>(object, name); };
}

void write_group(hid_t parent, const std::string& name, const Result& content) {
  const Handle group = hdf5::make_group(parent, name);
  Scales scales(group);
  write_fields(group, content.fields, scales);
}

Result read_group(hid_t parent, const std::string& name) {
  return {.name = name, .fields = read_fields(hdf5::open(parent, name))};
}

template <class T> const std::vector<T>& items_of(const Result& group, const std::string& name) {
  const Field* const field = group.find(name);
  const auto* const items = field != nullptr ? std::get_if<std::vector<T>>(&field->items) : nullptr;
  if (items == nullptr) throw hdf5::Failure{fmt::format("{} lacks {}", group.name, name)};
  return *items;
}

void add_pairs(Result& group, const std::string& stem, const std::string& second,
               const Pairs& pairs) {
  std::array<std::vector<std::string>, 2> columns;
  for (const auto& pair : pairs) {
    columns[0].push_back(pair.first);
    columns[1].push_back(pair.second);
  }
  group.add(stem + "_names", {{stem, pairs.size()}}, columns[0]);
  group.add(stem + "_" + second, {{stem, pairs.size()}}, columns[1]);
}

Pairs pairs_of(const Result& group, const std::string& stem, const std::string& second) {
  Pairs pairs;
  for (const std::string& name : items_of<std::string>(group, stem + "_names")) {
    pairs.emplace_back(name, items_of<std::string>(group, stem + "_" + second).at(pairs.size()));
  }
  return pairs;
}

std::string hash_of_fields(const std::vector<Result>& results) {
  std::vector<std::string> hashes;
  for (const Result& result : results) {
    for (const Field& field : result.fields) {
      std::string all = result.name + " " + result.kind + " " + field.name;
      for (const Dimension& dimension : field.dimensions)
        all += fmt::format(" {} {}", dimension.name, dimension.size);
      std::visit(
          [&]<class T>(const std::vector<T>& items) {
            if constexpr (std::is_same_v<T, std::string>) {
              all += joined(items, "\n");
            } else {
              all +=
                  hash_of({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
            }
          },
          field.items);
      hashes.push_back(hash_of(all));
    }
  }
  std::ranges::sort(hashes);
  return hash_of(joined(hashes));
}

/// Most words are zero, so they are stored as runs: where each starts, its length, and its words.
void add_words(Result& group, const std::string& name, const Words& words) {
  constexpr u64 chunk = 64;
  std::vector<u64> packed{words.size()};
  for (u64 start = 0; start < words.size(); start += chunk) {
    const std::span<const u64> run =
        words.all().subspan(start, std::min(chunk, words.size() - start));
    if (std::ranges::all_of(run, [](u64 word) { return word == 0; })) continue;
    packed.insert(packed.end(), {start, run.size()});
    packed.insert(packed.end(), run.begin(), run.end());
  }
  const Dimension dimension{name + "_item", packed.size()};
  group.add(name, {dimension}, std::move(packed));
}

std::shared_ptr<Words> words_of(const Result& group, const std::string& name) {
  const std::vector<u64>& packed = items_of<u64>(group, name);
  if (packed.at(0) > (u64{1} << 30)) throw hdf5::Failure{"the state is too large"};
  auto words = std::make_shared<Words>(packed[0]);
  for (std::size_t at = 1; at < packed.size(); at += 2 + packed[at + 1]) {
    const u64 length = packed.at(at + 1);
    if (length > packed.size() - at - 2 || packed[at] > words->size() ||
        length > words->size() - packed[at]) {
      throw hdf5::Failure{"the state overruns itself"};
    }
    std::copy_n(&packed[at + 2], length, words->data() + packed[at]);
  }
  return words;
}

std::string state_hash(const State& state, const Result& accumulators) {
  std::string all = hash_of_fields({accumulators}) + hash_of_fields(state.reducers);
  for_each_state_attribute(
      state, [&](const char* /*name*/, const auto& value) { all += fmt::format(" {}", value); });
  return hash_of(all);
}

/// Of all that is read back, but for the state. Files of format version 1 hold it, so it must not change.
std::string results_hash(const Outcome& outcome) {
  const Provenance& provenance = outcome.provenance;
  std::vector<std::string> parts{hash_of_fields(outcome.outputs), hash_of_fields(outcome.history),
                                 provenance.file, provenance.yaml, joined(provenance.overrides)};
  for_each_attribute(outcome, [&](const char* /*name*/, const auto& value) {
    parts.push_back(fmt::format("{}", value));
  });
  for (const Pairs* const pairs : {&provenance.plugins, &provenance.data_files, &outcome.set}) {
    for (const auto& [name, text] : *pairs) parts.insert(parts.end(), {name, text});
  }
  // HDF5 ends a text at a zero.
  for (std::string& part : parts) part.resize(std::min(part.size(), part.find('\0')));
  return hash_of(joined(parts));
}

void write_state(hid_t parent, const Outcome& outcome) {
  const State& state = outcome.state;
  Result accumulators{.name = "accumulators"};
  add_words(accumulators, "words", *state.words);
  if (state.final_words) add_words(accumulators, "final_words", *state.final_words);
  add_pairs(accumulators, "part", "hashes", outcome.provenance.parts);
  const Handle group = hdf5::make_group(parent, "state");
  for_each_state_attribute(state, writer_to(group));
  hdf5::set_attribute(group, "hash", state_hash(state, accumulators));
  hdf5::set_attribute(group, "results_hash", results_hash(outcome));
  hdf5::set_attribute(group, "compiled", u64{outcome.compiled ? 1U : 0U});
  write_group(group, "accumulators", accumulators);
  write_results(group, "reducers", state.reducers);
}

void read_state(hid_t parent, Outcome& outcome, Reading reading) {
  const Handle group = hdf5::open(parent, "state");
  State& state = outcome.state;
  for_each_state_attribute(state, reader_from(group));
  outcome.compiled = attribute<u64>(group, "compiled") != 0;
  if (attribute<std::string>(group, "results_hash") != results_hash(outcome))
    throw hdf5::Failure{"its results fail their checksum"};
  if (reading == Reading::results) return;
  const Result accumulators = read_group(group, "accumulators");
  state.reducers = read_results(group, "reducers");
  if (attribute<std::string>(group, "hash") != state_hash(state, accumulators))
    throw hdf5::Failure{"the state fails its checksum"};
  state.words = words_of(accumulators, "words");
  if (accumulators.find("final_words") != nullptr)
    state.final_words = words_of(accumulators, "final_words");
  outcome.provenance.parts = pairs_of(accumulators, "part", "hashes");
}

void write_experiment(hid_t parent, const Outcome& outcome, bool with_set) {
  const Provenance& provenance = outcome.provenance;
  Result experiment;
  experiment.add("file", {}, std::vector{provenance.file});
  experiment.add("yaml", {}, std::vector{provenance.yaml});
  experiment.add("overrides", {{"override", provenance.overrides.size()}}, provenance.overrides);
  add_pairs(experiment, "plugin", "sources", provenance.plugins);
  add_pairs(experiment, "data_file", "hashes", provenance.data_files);
  if (with_set) add_pairs(experiment, "swept", "values", outcome.set);
  write_group(parent, "experiment", experiment);
}

void write_run(hid_t group, const Outcome& outcome) {
  for_each_attribute(outcome, writer_to(group));
  write_results(group, "outputs", outcome.outputs);
  write_experiment(group, outcome, !outcome.set.empty());
  write_results(group, "history", outcome.history);
  write_state(group, outcome);
}

void write_sweep(hid_t file, std::span<const Outcome> outcomes, bool more_to_come) {
  // The root speaks for the whole sweep, so it is unfinished if any point is.
  Outcome common = *std::ranges::min_element(outcomes, {}, &Outcome::finished);
  if (more_to_come && common.finished()) common.stopped_by = "running";
  common.provenance.overrides.resize(common.provenance.overrides.size() - common.set.size());
  for_each_attribute(common, writer_to(file));
  write_experiment(file, common, false);
  const Handle sweep = hdf5::make_group(file, "sweep");
  for (std::size_t k = 0; k < outcomes.size(); ++k)
    write_run(hdf5::make_group(sweep, std::to_string(k)), outcomes[k]);
}

Outcome read_run(hid_t group, Reading reading) {
  Outcome outcome;
  for_each_attribute(outcome, reader_from(group));
  outcome.outputs = read_results(group, "outputs");
  outcome.history = read_results(group, "history");
  const Result experiment = read_group(group, "experiment");
  outcome.provenance = {.file = items_of<std::string>(experiment, "file").at(0),
                        .yaml = items_of<std::string>(experiment, "yaml").at(0),
                        .overrides = items_of<std::string>(experiment, "overrides"),
                        .plugins = pairs_of(experiment, "plugin", "sources"),
                        .data_files = pairs_of(experiment, "data_file", "hashes")};
  if (experiment.find("swept_names") != nullptr)
    outcome.set = pairs_of(experiment, "swept", "values");
  read_state(group, outcome, reading);
  return outcome;
}

bool is_results_file(hid_t file) {
  return hdf5::has_attribute(file, "format") && attribute<std::string>(file, "format") == "tombola";
}

std::vector<Outcome> read_runs(hid_t file, const Path& path, Reading reading) {
  if (!is_results_file(file)) fail({}, "{} is not a tombola results file", path.string());
  if (const u64 format = attribute<u64>(file, "format_version"); format > format_version) {
    fail({}, "{} has format version {}, and this tombola reads up to {}; use a newer tombola",
         path.string(), format, format_version);
  }
  if (!hdf5::has_member(file, "sweep")) return {read_run(file, reading)};
  const Handle sweep = hdf5::open(file, "sweep");
  std::vector<Outcome> outcomes;
  do {
    outcomes.push_back(read_run(hdf5::open(sweep, std::to_string(outcomes.size())), reading));
  } while (hdf5::has_member(sweep, std::to_string(outcomes.size())));
  return outcomes;
}

}  // namespace

std::string results_image(std::span<const Outcome> outcomes, bool more_to_come) {
  try {
    return hdf5::file_image([&](hid_t file) {
      hdf5::set_attribute(file, "format", std::string("tombola"));
      hdf5::set_attribute(file, "format_version", format_version);
      outcomes.front().set.empty() ? write_run(file, outcomes.front())
                                   : write_sweep(file, outcomes, more_to_come);
    });
  } catch (const hdf5::Failure& failure) {
    fail_machine("cannot make the results file: {}", failure.cause);
  }
}

std::vector<Outcome> read_results_file(const Path& path, Reading reading) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown))
    fail({}, "cannot read {}: there is no such file", path.string());
  try {
    return hdf5::read_safely(path, [&](hid_t file) { return read_runs(file, path, reading); });
  } catch (const hdf5::Failure& failure) {
    fail({}, "{} is damaged, or is not a tombola results file: {}", path.string(),
         printable(failure.cause));
  } catch (const std::out_of_range&) {
    fail({}, "{} is damaged: an array is too short", path.string());
  }
}

std::optional<std::string> stopped_by_of(const Path& path) {
  try {
    return hdf5::read_safely(path, [](hid_t file) {
      return is_results_file(file) ? std::optional(attribute<std::string>(file, "stopped_by"))
                                   : std::nullopt;
    });
  } catch (const hdf5::Failure&) {
    return std::nullopt;
  }
}

}  // namespace tombola
