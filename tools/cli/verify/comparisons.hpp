// How `verify` compares what it saw with what is due.
#pragma once

#include <functional>
#include <string_view>

#include "core/support/value.hpp"

namespace tombola::cli {

/// "item 2 of sample 17 is 0.25 `first`, and 0.5 `second`"; empty if no more than a share `allowed` of
/// the rows differ by more than `tolerance`, relative to the greater of 1 and their size.
std::string difference(const Value& a, const Value& b, u64 first_sample, std::string_view first,
                       std::string_view second, double tolerance = 0, double allowed = 0);
/// The first item that `fits` refuses, and where; empty if there is none.
std::string first_outside(const Value& rows, u64 first_sample,
                          const std::function<bool(double)>& fits);

/// Pearson's test. Empty unless chance would miss `expected` so widely under once in 10^7 times, when
/// the statistic has been divided by `slack`.
std::string unevenness(const std::vector<double>& counts, const std::vector<double>& expected,
                       std::string_view what, double slack = 1);
/// The same against equal counts.
std::string unevenness(const std::vector<double>& counts, std::string_view what, double slack = 1);

}  // namespace tombola::cli
