// An output's fields as users see them in JSON and in tables.
#pragma once

#include "core/outputs/result.hpp"

namespace tombola {

/// A histogram's slots become counts, and what fell outside; fields only for the printout go.
std::vector<Field> public_fields(const Result& result);

/// A swept value, if it is made of numbers alone.
std::optional<double> swept_number(const std::string& value);

/// How many axes a histogram has.
int axis_count(const Result& histogram);

/// The name of item `i` of an output, such as its label or "3"; empty for a single value.
std::string item_name(const Result& result, std::size_t i);
/// The same for value `i` of a top or a bottom, with its rank.
std::string rank_name(const Result& result, std::size_t i);
/// The same for estimate `i` of its `value`, which for quantiles also runs over p.
std::string estimate_name(const Result& result, std::size_t i);

}  // namespace tombola
