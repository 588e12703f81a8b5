// Estimates against the number of samples, for plots.
#pragma once

#include <map>

#include "core/outcome/result.hpp"

namespace tombola {

class History {
 public:
  History() = default;
  /// Goes on from an earlier run's, as far as `samples`.
  History(const std::vector<Result>& earlier, u64 samples);

  void add(u64 samples, const std::vector<Result>& results);
  /// For each output with estimates: samples, and value and std_error of its first few.
  std::vector<Result> with_last(u64 samples, const std::vector<Result>& results) const;

 private:
  struct Series {
    std::vector<u64> samples;
    std::vector<double> values;
    std::vector<double> errors;
  };

  std::map<std::string, Series> series_;
};

/// Copies each output's null distribution, if `from` has one, into its history.
void add_null_distributions(std::vector<Result>& history, const std::vector<Result>& from);

}  // namespace tombola
