#include "core/codegen/loop_ir.hpp"

#include <algorithm>

namespace tombola::loops {
namespace {

bool reads(Expr expression, Expr variable) {
  return expression != nullptr &&
         (expression == variable || std::ranges::any_of(expression->operands, [&](Expr one) {
            return reads(one, variable);
          }));
}

bool uses(const Statement& statement, Expr variable) {
  const auto in_expression = [&](Expr one) { return reads(one, variable); };
  if (statement.body == nullptr) {
    return in_expression(statement.target) || in_expression(statement.value) ||
           std::ranges::any_of(statement.arguments, in_expression);
  }
  return in_expression(statement.body->condition) ||
         std::ranges::any_of(statement.body->statements(),
                             [&](const Statement& inner) { return uses(inner, variable); });
}

std::vector<Statement> statements_of(const Block::Stage& stage) {
  std::vector<Statement> all = stage.statements;
  for (Block* const block : stage.blocks) {
    all.push_back({.kind = Statement::Kind::nested, .body = block});
    all.insert(all.end(), block->following.begin(), block->following.end());
  }
  return all;
}

}  // namespace

std::vector<Statement> Block::statements() const {
  std::vector<Statement> all;
  for (const auto& entry : stages)
    std::ranges::move(statements_of(entry.second), std::back_inserter(all));
  all.insert(all.end(), ending.begin(), ending.end());
  return all;
}

double Block::cost() const {
  double total = 1;
  for (const Statement& statement : statements())
    total += statement.body != nullptr ? statement.body->cost() * statement.body->runs / runs
                                       : statement.cost;
  return total;
}

int Block::stage_after(Expr variable) const {
  int after = 0;
  for (const auto& [number, one] : stages) {
    const auto uses_it = [&](const Statement& statement) { return uses(statement, variable); };
    if (std::ranges::any_of(statements_of(one), uses_it)) after = number + 1;
  }
  return after;
}

}  // namespace tombola::loops
