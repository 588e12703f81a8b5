// Results as JSON. Arrays are written straight out, since a histogram may have 2^26 counts.
#pragma once

#include "core/run/outcome.hpp"

namespace tombola {

std::string json_text(std::string_view text);
/// null if it is not finite.
std::string json_number(double x);
std::string json_object(const Pairs& members);

/// One object, or for a sweep a list of them.
std::string results_json(std::span<const Outcome> outcomes, const std::string& file);

}  // namespace tombola
