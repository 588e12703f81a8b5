#include "core/plan/scope.hpp"

#include <fmt/core.h>

namespace tombola {
namespace {

/// Unrolling keeps small arrays in registers and makes bit positions constants. A CPU gains less
/// by it than a GPU, and its compiler is slower.
constexpr double cpu_budget = 256;
constexpr double gpu_budget = 1600;

void put(std::string& out, int indent, std::string_view line) {
  out.append(indent, ' ').append(line).append("\n");
}

}  // namespace

void Scope::add(int stage, std::string statement, double cost) {
  stages_[stage].statements.push_back(std::move(statement));
  own_cost_ += cost;
}

void Scope::add_first(int stage, const std::vector<std::string>& statements) {
  std::vector<std::string>& all = stages_[stage].statements;
  all.insert(all.begin(), statements.begin(), statements.end());
}

int Scope::stage_after(std::string_view name) const {
  int after = 0;
  for (const auto& [number, stage] : stages_) {
    std::string text;
    render_stage(stage, text, 0);
    if (text.find(name) != std::string::npos) after = number + 1;
  }
  return after;
}

Scope& Scope::child(int stage, double passes) {
  Scope& scope = *stages_[stage].children.emplace_back(std::make_unique<Scope>());
  scope.parent_ = this;
  scope.depth_ = depth_ + 1;
  scope.stage_ = stage;
  scope.runs_ = runs_ * passes;
  return scope;
}

Scope& Scope::loop(int stage, i64 trips, bool divided, const std::string& fresh) {
  for (const auto& other : stages_[stage].children) {
    if (other->condition_.empty() && other->trips_ == trips && other->divided_ == divided)
      return *other;
  }
  Scope& scope = child(stage, static_cast<double>(trips));
  scope.counter_ = fresh;
  scope.trips_ = trips;
  scope.divided_ = divided;
  return scope;
}

Scope& Scope::branch(int stage, const std::string& condition) {
  Scope& scope = child(stage, 1e-6);
  scope.condition_ = condition;
  return scope;
}

double Scope::cost() const {
  double total = own_cost_ + 1;
  for (const auto& entry : stages_) {
    for (const auto& scope : entry.second.children) total += scope->cost() * scope->runs_ / runs_;
  }
  return total;
}

double Scope::code_size(double budget) const {
  double total = own_cost_;
  for (const auto& entry : stages_) {
    for (const auto& scope : entry.second.children) {
      total += 2 + scope->code_size(budget) * static_cast<double>(scope->unrolling(budget));
    }
  }
  return total;
}

i64 Scope::unrolling(double budget) const {
  if (!condition_.empty() || (parent_ != nullptr && !parent_->condition_.empty())) return 1;
  const double size = code_size(budget) + 1;
  if (!divided_ && size * static_cast<double>(trips_) <= budget && trips_ <= 256) return trips_;
  if (size <= budget / 32) return 4;
  return size <= budget / 2 ? 2 : 1;
}

void Scope::render(std::string& out, int indent) const {
  if (condition_.empty()) {
    put(out, indent,
        fmt::format("TOMBOLA_UNROLL_BY({}, {})", unrolling(cpu_budget), unrolling(gpu_budget)));
    put(out, indent,
        fmt::format("for ({3} {0} = {1}; {0} < {2}; {0} += {4}) {{", counter_,
                    divided_ ? "thread_in_group()" : "0", trips_,
                    trips_ < (1 << 30) ? "int" : "i64", divided_ ? "shared_stride" : "1"));
  } else {
    put(out, indent, fmt::format("if ({}) {{", condition_));
  }
  render_body(out, indent + 2);
  put(out, indent, "}");
  for (const std::string& statement : following_) put(out, indent, statement);
}

void Scope::render_stage(const Stage& stage, std::string& out, int indent) {
  for (const std::string& statement : stage.statements) put(out, indent, statement);
  for (const auto& scope : stage.children) scope->render(out, indent);
}

void Scope::render_body(std::string& out, int indent) const {
  for (const auto& entry : stages_) render_stage(entry.second, out, indent);
  for (const std::string& statement : ending_) put(out, indent, statement);
}

}  // namespace tombola
