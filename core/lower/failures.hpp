// The ways in which a function may fail for a sample. A run's kernel computes none of them: the
// report of invalid samples evaluates them afterwards, for the first such sample, to say why.
#pragma once

#include "core/ir/graph.hpp"
#include "core/support/error.hpp"

namespace tombola {

struct Failure {
  /// A truth value of any shape, which may stand inside loops. It counts if it holds for any item
  /// at any step. It should be false or NaN where an argument was NaN already.
  NodeId condition;
  Position position;
  /// Such as "the matrix of solve is singular".
  std::string cause;
};

/// One truth value for a whole sample: whether the condition holds for any item, at any step of the
/// loops that it stands in.
NodeId ever_holds(Graph& graph, NodeId condition);

}  // namespace tombola
