// Under MPI, the leading rank takes all the samples of an experiment with outside models, and the
// ranks share its processes. So work is balanced by the batch, and there is one journal.
#pragma once

#include "core/outside/processes.hpp"
#include "core/run/ranks.hpp"

namespace tombola {

/// For the leader. Workers are dealt to the ranks in turn.
std::unique_ptr<Processes> processes_on_ranks(const Ranks& ranks);
/// For the other ranks. It returns once the leader has destroyed its `Processes`.
void run_processes_for_leader(const Ranks& ranks);

}  // namespace tombola
