#include "core/codegen/inlining.hpp"

namespace tombola::loops {
namespace {

/// In additions. Unrolling keeps small arrays in registers and makes bit positions constants. A CPU
/// gains less by it than a GPU, and its compiler is slower.
constexpr double cpu_unrolling_budget = 256;
constexpr double gpu_unrolling_budget = 1600;
constexpr double inlining_budget = 2000;

double code_size(const Block& block, bool on_gpu) {
  double total = 0;
  for (const Statement& statement : block.statements()) {
    const Block* const inner = statement.body;
    const Unrolling copies = inner == nullptr ? Unrolling() : unrolling(*inner, on_gpu);
    total += inner == nullptr ? statement.cost
                              : 2 + code_size(*inner, on_gpu) *
                                        static_cast<double>(copies.groups * copies.passes);
  }
  return total;
}

/// The size of the code that a call would save; 0 if the statement must stay as it is.
double size_to_save(const Statement& statement) {
  const Expr x = statement.value;
  if (x == nullptr) return 0;
  if (x->kind == Expression::Kind::apply && x->function->cost >= 14)
    return std::min(x->function->cost, 60);
  const auto is_of = [&](std::string_view stem) {
    return x->operands[0]->symbol.name.starts_with(stem);
  };
  const bool is_read = x->kind == Expression::Kind::element || x->kind == Expression::Kind::method;
  if (is_read && is_of("point")) return statement.cost;
  return x->kind == Expression::Kind::method && is_of("output") && x->symbol.name != "finish_sample"
             ? 45
             : 0;
}

}  // namespace

Unrolling unrolling(const Block& loop, bool on_gpu) {
  if (loop.kind != Block::Kind::loop || loop.parent->kind == Block::Kind::branch) return {};
  const double budget = on_gpu ? gpu_unrolling_budget : cpu_unrolling_budget;
  const double size = (code_size(loop, on_gpu) + 1) * static_cast<double>(loop.period);
  if (size > gpu_unrolling_budget) return {};
  const i64 groups = (loop.trips + loop.period - 1) / loop.period;
  if (!loop.settled.empty() && loop.trips > 256) return {1, loop.period};
  if (!loop.divided && loop.window == nullptr && size * static_cast<double>(groups) <= budget &&
      groups <= 256)
    return {groups, loop.period};
  if (size <= budget / 32) return {4, loop.period};
  return {size <= budget / 2 && loop.period == 1 ? 2 : 1, loop.period};
}

Inlining::Inlining(const LoopProgram& program) {
  std::map<double, double, std::greater<>> sizes;
  for (const Block& block : program.blocks) {
    for (const Statement& statement : block.statements())
      sizes[block.runs] += size_to_save(statement);
  }
  double total = 0;
  for (const auto& [runs, size] : sizes) {
    total += size;
    if (total > inlining_budget) most_runs_ = std::max(most_runs_, runs);
  }
}

bool Inlining::inlines(const Statement& statement, const Block& block) const {
  if (size_to_save(statement) == 0) return true;
  // A function in a branch that is seldom taken is never worth its code.
  return block.runs > most_runs_ &&
         (block.runs >= 1 || statement.value->kind != Expression::Kind::apply);
}

}  // namespace tombola::loops
