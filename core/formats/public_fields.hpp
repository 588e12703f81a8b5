// An output's fields as users see them in JSON and in tables.
#pragma once

#include "core/outcome/result.hpp"

namespace tombola {

/// Splits a histogram's slots into the counts and what fell outside the range. Leaves out records,
/// and the fields that only the printout needs.
std::vector<Field> public_fields(const Result& result);

/// Whether item `i` is a sample number for which there is no sample, as in the min() of nothing.
bool is_missing_sample(const Field& field, std::size_t i);

/// Evaluates a swept value such as "2^10". Returns nothing unless it is made of numbers alone.
std::optional<double> swept_number(const std::string& value);

/// How many axes a histogram has.
int axis_count(const Result& histogram);

/// The name of item `i` of an output, such as its label or "3"; empty for a single value.
std::string item_name(const Result& result, std::size_t i);
/// The same for value `i` of a ranking that has ranks, with its rank.
std::string rank_name(const Result& result, std::size_t i);
/// The same for estimate `i` of its `value`, which for quantiles also runs over p.
std::string estimate_name(const Result& result, std::size_t i);

}  // namespace tombola
