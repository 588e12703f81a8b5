// What a run is of, and whether two runs are of the same thing.
#pragma once

#include "core/outcome/outcome.hpp"
#include "core/run/simulation.hpp"

namespace tombola {

/// An outcome with all that is known before any sample is taken.
Outcome describe(const Simulation& simulation);

/// Why the accumulators of the two cannot be added; empty if they can.
std::string difference(const Outcome& earlier, const Outcome& now);
/// Fails, saying why, unless `now` can go on from `earlier`.
void check_resumable(const Outcome& earlier, const Outcome& now);
/// The first of those checks, which needs no samples: that the keys and formulas are the same.
void check_same_parts(const Outcome& earlier, const Plan& plan);

}  // namespace tombola
