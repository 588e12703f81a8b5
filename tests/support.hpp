// What the tests share. TOMBOLA_TEST_DEVICE=gpu runs their experiments on a GPU.
#pragma once

#include <gmock/gmock.h>

#include "core/outcome/outcome.hpp"
#include "core/support/files.hpp"

namespace tombola::test {

using Overrides = std::vector<std::string>;
using Numbers = std::vector<double>;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

Path source(const std::string& path);
std::string device();
bool has_gpu();

/// An experiment's outputs. Its paths are relative to tests/.
struct Ran {
  explicit Ran(const std::string& yaml, const Overrides& overrides = {}, int threads = 0);

  /// A public field, such as "average.value".
  Numbers all(const std::string& field) const;
  double operator[](const std::string& field) const { return all(field).at(0); }
  /// Within five standard errors, which must themselves be above 0 and at most `largest_error`.
  testing::AssertionResult covers(const std::string& output, double truth,
                                  double largest_error) const;
  /// An output's warnings, on one line.
  std::string warnings(const std::string& output) const;
  /// Every digit of every output.
  std::string digits() const;

  Outcome outcome;
};

/// The items of each input and model value for some samples, one sample after another.
std::map<std::string, Numbers> sampled(const std::string& yaml, u64 start, u64 count,
                                       const Overrides& overrides = {},
                                       const std::string& on = device());
/// The message of the error that planning gives.
std::string error_of(const std::string& yaml, const Overrides& overrides = {});
std::string example(const std::string& name);

/// Whether exactly `cells` counts are not 0, and their chi-square is within five standard deviations.
testing::AssertionResult is_uniform(const Numbers& counts, int cells);

/// Runs shell commands, with `tombola` on the PATH, in a folder of its own.
class Shell {
 public:
  /// Returns the exit status.
  int operator()(const std::string& command);
  void write(const std::string& name, std::string_view text) const { write_file(path(name), text); }
  Path path(const std::string& name) const { return folder_.path() / name; }

  std::string out;
  std::string err;

 private:
  TemporaryFolder folder_;
};

}  // namespace tombola::test
