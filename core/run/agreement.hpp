// Checks that all MPI ranks were given the same run, since their sums are added together.
#pragma once

#include "core/run/run.hpp"

namespace tombola {

// Every rank must make these calls together. They fail on all ranks, naming what differs.

/// Compares values by their names.
void require_agreement(const Ranks& ranks, const Pairs& values);
/// Compares all that decides which samples are taken, and what becomes of them.
void require_same_run(const Simulation& simulation, const RunOptions& options);

}  // namespace tombola
