#pragma once

#include "core/outcome/outcome.hpp"
#include "core/run/simulation.hpp"

namespace tombola {

/// How many samples were invalid, and left out of which outputs; nothing if there were none.
std::optional<std::string> invalid_counts(const Outcome& outcome);

/// That, ready to print, with the first such sample, its inputs, the command that replays it, and
/// any of the plan's `failures` that it met.
std::optional<std::string> invalid_report(Simulation& simulation, const Outcome& outcome);

}  // namespace tombola
