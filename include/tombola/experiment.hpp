// Running an experiment from C++, and reading its results.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace tombola {

struct RunSettings {
  /// Each is NAME=FORMULA, as for --set.
  std::vector<std::string> set = {};
  /// auto, cpu, gpu or gpu:N.
  std::string device = "auto";
  /// 0 for every core.
  int threads = 0;
  /// A results file to write, as for -o; none if it is empty.
  std::filesystem::path output = {};
};

/// An output's fields under their names in JSON, each row by row. What is not known is NaN.
struct Output {
  std::map<std::string, std::vector<double>> numbers;
  /// Counts and sample numbers, which are among `numbers` too, but there rounded beyond 2^53.
  std::map<std::string, std::vector<std::uint64_t>> counts;
  std::map<std::string, std::vector<std::string>> texts;

  double value(std::size_t item = 0) const { return numbers.at("value").at(item); }
  double std_error(std::size_t item = 0) const { return numbers.at("std_error").at(item); }
};

struct Results {
  std::uint64_t samples = 0;
  std::string stopped_by;
  std::string device;
  std::map<std::string, Output> outputs;
  std::vector<std::string> warnings;
};

/// Where the command would exit with an error, this throws std::runtime_error with the same message.
/// Calls from several threads take turns.
Results run_experiment(const std::filesystem::path& file, const RunSettings& settings = {});

}  // namespace tombola
