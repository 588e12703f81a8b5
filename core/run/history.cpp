#include "core/run/history.hpp"

#include <algorithm>

namespace tombola {
namespace {

constexpr std::size_t most_estimates = 8;

}  // namespace

History::History(const std::vector<Result>& earlier, u64 samples) {
  for (const Result& result : earlier) {
    const Field* const counts = result.find("samples");
    if (counts == nullptr || counts->size() == 0) continue;
    const std::size_t width = result["value"].size() / counts->size();
    Series& series = series_[result.name];
    for (std::size_t step = 0; step < counts->size() && counts->count(step) <= samples; ++step) {
      series.samples.push_back(counts->count(step));
      for (std::size_t k = step * width; k < (step + 1) * width; ++k) {
        series.values.push_back(result["value"].number(k));
        series.errors.push_back(result["std_error"].number(k));
      }
    }
  }
}

void History::add(u64 samples, const std::vector<Result>& results) {
  for (const Result& result : results) {
    if (result.estimates.empty()) continue;
    Series& series = series_[result.name];
    if (!series.samples.empty() && series.samples.back() >= samples) continue;
    series.samples.push_back(samples);
    for (std::size_t k = 0; k < std::min(result.estimates.size(), most_estimates); ++k) {
      series.values.push_back(result.estimates[k].value);
      series.errors.push_back(result.estimates[k].std_error);
    }
  }
}

std::vector<Result> History::with_last(u64 samples, const std::vector<Result>& results) const {
  History whole = *this;
  whole.add(samples, results);
  std::vector<Result> history;
  for (const Result& output : results) {
    const auto found = whole.series_.find(output.name);
    if (found == whole.series_.end()) continue;
    Series& series = found->second;
    const Dimension steps{"step", series.samples.size()};
    const Dimensions both{steps, {"estimate", series.values.size() / steps.size}};
    Result& result = history.emplace_back(Result{.name = output.name, .kind = output.kind});
    result.add("samples", {steps}, std::move(series.samples));
    result.add("value", both, std::move(series.values));
    result.add("std_error", both, std::move(series.errors));
  }
  return history;
}

void add_null_distributions(std::vector<Result>& history, const std::vector<Result>& from) {
  for (const Result& source : from) {
    const auto target = std::ranges::find(history, source.name, &Result::name);
    for (const Field& field : source.fields) {
      if (target != history.end() && field.name.starts_with("null_"))
        target->fields.push_back(field);
    }
  }
}

}  // namespace tombola
