// What the printout and the report say of a run as a whole.
#pragma once

#include "core/run/outcome.hpp"

namespace tombola {

/// "k = 2, n = 10"
std::string swept_text(const Outcome& outcome);
/// The samples or cases, the sampler and the seed, and how long it took on which device.
std::string run_text(const Outcome& outcome);
/// What a reader must know before trusting the numbers, such as that the run is unfinished.
std::vector<std::string> caveats(const Outcome& outcome);

}  // namespace tombola
