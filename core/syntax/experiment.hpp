// An experiment file with its overrides applied, its keys checked and its formulas parsed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/support/files.hpp"
#include "core/syntax/entry.hpp"

namespace tombola {

struct StopRule {
  Position position;
  std::optional<double> error;
  std::optional<double> relative_error;
  std::optional<double> seconds;
  std::vector<Named> outputs;

  bool has_target() const { return error || relative_error; }
};

struct Correlation {
  Named first;
  Named second;
  Formula rho;
};

struct Experiment {
  Path file;
  std::shared_ptr<const Source> source;
  /// Each NAME=FORMULA that was applied.
  std::vector<std::string> overrides;

  std::string title;
  std::optional<Formula> sampler;
  std::optional<std::uint64_t> samples;
  std::optional<std::uint32_t> replicates;
  Position replicates_position;
  std::uint64_t seed = 0;
  bool single_precision = false;
  std::optional<StopRule> stop;
  bool skip_invalid = false;
  std::vector<Named> plugins;
  /// The files that `include` names. Their entries come first in data and model.
  std::vector<std::shared_ptr<const Source>> included;
  std::vector<Entry> data;
  std::vector<Entry> inputs;
  std::vector<Correlation> correlations;
  std::vector<Entry> model;
  std::optional<Formula> rare;
  std::vector<Entry> outputs;
  /// Whether it is a point of a sweep, whose results are compared with another's.
  bool is_swept = false;
  /// The functions that the calling program computes, in place of any entries of those names.
  std::vector<std::string> supplied_functions;

  bool supplies(const std::string& function) const {
    return std::ranges::count(supplied_functions, function) > 0;
  }
  bool has_outside_model() const {
    return !supplied_functions.empty() ||
           std::ranges::any_of(model, [](const Entry& entry) { return entry.command != nullptr; });
  }
  /// A path is relative to the file in which it is written.
  Path resolve(const std::string& path, const Position& written) const {
    const bool is_included = std::ranges::count(included, written.source) > 0;
    return (is_included ? Path(written.source->name) : file).parent_path() / path;
  }
};

struct ExperimentKey {
  std::string_view name;
  std::string_view about;
};
std::span<const ExperimentKey> experiment_keys();

/// What messages call the file -.
inline constexpr const char* standard_input = "stdin";

/// The file - is standard input, whose paths are relative to the current folder.
Experiment read_experiment(const Path& file, const std::vector<std::string>& overrides = {});
/// The same for text that is already in hand; `file` names it and anchors its paths.
Experiment parse_experiment(std::string text, const Path& file,
                            const std::vector<std::string>& overrides = {});

/// The value of a key, such as 2^20 or 1e6.
std::uint64_t whole_key(const Tree& tree, std::string_view key, std::uint64_t least,
                        std::uint64_t most = UINT64_MAX);
/// 30s, 5m, 2h, or a number of seconds.
double read_duration(std::string_view text, std::string_view what, const Position& position);

}  // namespace tombola
