// Results as JSON.
#pragma once

#include "core/outcome/outcome.hpp"

namespace tombola {

/// A run is one object, and a sweep is a list with an object on each line.
std::string results_json(std::span<const Outcome> outcomes, const std::string& file);

}  // namespace tombola
