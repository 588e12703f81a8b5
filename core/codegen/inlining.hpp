// How much code the C++ compiler is given. Unrolling and inlining make a kernel fast, but the time
// to compile one function grows faster than its length, so both have budgets.
#pragma once

#include "core/codegen/loop_ir.hpp"

namespace tombola::loops {

/// How many of a loop's groups to write out, and how many of the passes in each.
struct Unrolling {
  i64 groups = 1;
  i64 passes = 1;
};
Unrolling unrolling(const Block& loop, bool on_gpu);

/// Costly functions and accumulators are inlined where they run most often, as far as the budget goes.
class Inlining {
 public:
  explicit Inlining(const LoopProgram& program);
  bool inlines(const Statement& statement, const Block& block) const;

 private:
  /// Blocks that run at most this often call them instead.
  double most_runs_ = 0;
};

}  // namespace tombola::loops
