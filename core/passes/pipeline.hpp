// Runs the passes. With TOMBOLA_PASSES=none, only those that a kernel cannot do without are run.
#pragma once

#include "core/ir/program.hpp"

namespace tombola {

/// Makes a program ready for its kernel to be generated.
void optimize(Program& program);

/// The form in which a kernel will compute a p-value's statistic. A p-value allows for the rounding
/// of that form, so this also runs the passes that change it most.
NodeId optimize_statistic(Graph& graph, NodeId statistic);

}  // namespace tombola
