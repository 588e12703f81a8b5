// What `run` and `show` print. It is made from what the results file holds, and nothing else.
#pragma once

#include "core/outcome/outcome.hpp"

namespace tombola {

std::string printout(std::span<const Outcome> outcomes, const std::string& file);

}  // namespace tombola
