// Everything that a run produces, which is also what a results file holds.
#pragma once

#include "core/accumulate/packed_words.hpp"
#include "core/outcome/result.hpp"

namespace tombola {

using Pairs = std::vector<std::pair<std::string, std::string>>;

/// How many rows a table had, and how many of those were left out for their missing values.
struct TableRows {
  std::string file;
  u64 read = 0;
  u64 dropped = 0;
};

/// What was asked for, so that it can be repeated, and so that a change can be named.
struct Provenance {
  std::string file;
  std::string yaml;
  std::vector<std::string> overrides;
  /// Each file's name, with its text or its hash.
  Pairs plugins;
  Pairs included;
  Pairs data_files;
  std::vector<TableRows> tables;
  /// Each key and name that shapes the results, with a hash of what it is set to.
  Pairs parts;
};

/// What resuming and merging need.
struct State {
  std::string fingerprint;
  /// A value of the enum Points.
  u64 points = 0;
  u64 skips_invalid = 0;
  u64 shard = 0;
  u64 shards = 1;
  /// The total over all shards.
  u64 planned_samples = 0;
  /// The whole blocks done, and their accumulators.
  u64 first_block = 0;
  u64 next_block = 0;
  std::shared_ptr<const PackedWords> words;
  /// For the last shard, the accumulators with its last, partial block too.
  std::shared_ptr<const PackedWords> final_words;
  /// The reducers, as their `exchange` describes them.
  std::vector<Result> reducers;
};

struct Outcome {
  std::string version;
  std::string title;
  std::string sampler;
  std::string device;
  std::string machine;
  std::string stopped_by;
  u64 seed = 0;
  u64 samples = 0;
  u64 replicates = 1;
  /// The number of cases in an enumeration, or 0 for a sampled run.
  u64 cases = 0;
  /// The rows that were sent to outside models since the command started, if there are any models.
  std::optional<u64> calls;
  bool compiled = false;
  double compile_seconds = 0;
  double run_seconds = 0;
  /// In a sweep, the names that are swept and their values here.
  Pairs set;

  std::vector<Result> outputs;
  /// How a rare event was reached. It has no fields if the experiment names none.
  Result rare;
  /// For plots: by output, estimates against samples, and a p-value's null distribution.
  std::vector<Result> history;
  Provenance provenance;
  State state;
  /// These are ready to print, and the results file does not store them.
  std::vector<std::string> warnings;

  /// The samples that the outputs come from. Under `rare`, `samples` counts evaluations instead.
  u64 repetitions() const { return rare.fields.empty() ? samples : rare["repetitions"].count(); }
  bool finished() const {
    return stopped_by != "running" && stopped_by != "signal" && stopped_by != "failure";
  }
};

}  // namespace tombola
