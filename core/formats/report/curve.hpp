// What the figures of estimates share.
#pragma once

#include <fmt/core.h>

#include "core/formats/public_fields.hpp"
#include "core/formats/report/figures.hpp"
#include "core/outcome/form.hpp"
#include "core/support/text.hpp"

namespace tombola::report {

/// Estimates with their intervals, along some axis.
struct Curve {
  std::vector<double> x;
  std::vector<double> value;
  std::vector<double> low;
  std::vector<double> high;

  void add(double place, const Result& result, std::size_t i) {
    const bool is_index = form_of(result) == Form::indices;
    const double centre = result[is_index ? "total" : "value"].number(i);
    const Field* const interval = result.find("interval");
    const double reach = is_index ? 2 * result["total_std_error"].number(i) : 0;
    x.push_back(place);
    value.push_back(centre);
    low.push_back(interval != nullptr ? interval->number(2 * i) : centre - reach);
    high.push_back(interval != nullptr ? interval->number(2 * i + 1) : centre + reach);
  }
  void extend(std::vector<double>& all) const {
    for (const std::vector<double>* const part : {&value, &low, &high})
      all.insert(all.end(), part->begin(), part->end());
  }
};

inline std::string series_style(std::size_t k) { return fmt::format("s{}", k % most_series); }

inline std::string series_name(const Result& result, std::size_t i) {
  if (form_of(result) == Form::indices) return result["inputs"].text(i);
  if (form_of(result) == Form::intervals)
    return joined({estimate_name(result, i / 2), i % 2 == 0 ? "low" : "high"});
  return has_ranks(result)
             ? (result["used"].dimensions.empty() ? "rank " : "item ") + rank_name(result, i)
             : estimate_name(result, i);
}

}  // namespace tombola::report
