#include "core/formats/file.hpp"

#include <algorithm>

#include "core/formats/attributes.hpp"
#include "core/formats/fields.hpp"
#include "core/formats/groups.hpp"
#include "core/formats/state_group.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

using hdf5::attribute;
using hdf5::Handle;

void add_tables(Result& experiment, const std::vector<TableRows>& tables) {
  const auto add = [&]<class T>(const char* name, T TableRows::* member) {
    std::vector<T> items;
    for (const TableRows& table : tables) items.push_back(table.*member);
    experiment.add(name, {{"table", tables.size()}}, std::move(items));
  };
  add("table_names", &TableRows::file);
  add("table_rows_read", &TableRows::read);
  add("table_rows_dropped", &TableRows::dropped);
}

std::vector<TableRows> tables_of(const Result& experiment) {
  std::vector<TableRows> tables;
  if (experiment.find("table_names") == nullptr) return tables;
  for (const std::string& name : items_of<std::string>(experiment, "table_names")) {
    tables.push_back({name, items_of<u64>(experiment, "table_rows_read").at(tables.size()),
                      items_of<u64>(experiment, "table_rows_dropped").at(tables.size())});
  }
  return tables;
}

void write_experiment(hid_t parent, const Outcome& outcome, bool with_set) {
  const Provenance& provenance = outcome.provenance;
  Result experiment;
  experiment.add("file", {}, std::vector{provenance.file});
  experiment.add("yaml", {}, std::vector{provenance.yaml});
  experiment.add("overrides", {{"override", provenance.overrides.size()}}, provenance.overrides);
  add_pairs(experiment, "plugin", "sources", provenance.plugins);
  if (!provenance.included.empty())
    add_pairs(experiment, "included", "sources", provenance.included);
  add_pairs(experiment, "data_file", "hashes", provenance.data_files);
  add_tables(experiment, provenance.tables);
  if (with_set) add_pairs(experiment, "swept", "values", outcome.set);
  write_group(parent, "experiment", experiment);
}

void write_run(hid_t group, const Outcome& outcome) {
  for_each_attribute(outcome, writer_to(group));
  if (outcome.calls) hdf5::set_attribute(group, "calls", *outcome.calls);
  write_results(group, "outputs", outcome.outputs);
  write_experiment(group, outcome, !outcome.set.empty());
  if (!outcome.rare.fields.empty()) write_group(group, "rare", outcome.rare);
  write_results(group, "history", outcome.history);
  write_state(group, outcome);
}

void write_sweep(hid_t file, std::span<const Outcome> outcomes, bool more_to_come) {
  // The root speaks for the whole sweep, so it is unfinished if any point is.
  Outcome common = *std::ranges::min_element(outcomes, {}, &Outcome::finished);
  if (more_to_come && common.finished()) common.stopped_by = "running";
  common.provenance.overrides.resize(common.provenance.overrides.size() - common.set.size());
  for_each_attribute(common, writer_to(file));
  u64 calls = 0;
  for (const Outcome& outcome : outcomes) calls += outcome.calls.value_or(0);
  if (common.calls) hdf5::set_attribute(file, "calls", calls);
  write_experiment(file, common, false);
  const Handle sweep = hdf5::make_group(file, "sweep");
  for (std::size_t k = 0; k < outcomes.size(); ++k)
    write_run(hdf5::make_group(sweep, std::to_string(k)), outcomes[k]);
}

Outcome read_run(hid_t group, Reading reading) {
  Outcome outcome;
  for_each_attribute(outcome, reader_from(group));
  if (hdf5::has_attribute(group, "calls")) outcome.calls = attribute<u64>(group, "calls");
  outcome.outputs = read_results(group, "outputs");
  outcome.history = read_results(group, "history");
  if (hdf5::has_member(group, "rare")) outcome.rare.fields = read_group(group, "rare").fields;
  const Result experiment = read_group(group, "experiment");
  outcome.provenance = {.file = items_of<std::string>(experiment, "file").at(0),
                        .yaml = items_of<std::string>(experiment, "yaml").at(0),
                        .overrides = items_of<std::string>(experiment, "overrides"),
                        .plugins = pairs_of(experiment, "plugin", "sources"),
                        .data_files = pairs_of(experiment, "data_file", "hashes"),
                        .tables = tables_of(experiment)};
  if (experiment.find("included_names") != nullptr)
    outcome.provenance.included = pairs_of(experiment, "included", "sources");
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
