#include "core/run/stopping.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/formula/evaluate.hpp"

namespace tombola {

ErrorTarget::ErrorTarget(const Plan& plan) : plan_(&plan), rule_(&plan.experiment.stop.value()) {
  for (const auto& reducer : plan.outputs) {
    const bool named = std::ranges::count(rule_->outputs, reducer->name, &Named::name) > 0;
    if (!reducer->has_error_bar || (!named && !rule_->outputs.empty())) continue;
    std::vector<bool>& constant = constant_[reducer->name];
    for (const NodeId subject : reducer->subjects) {
      const std::vector<bool> own = constant_items(plan.graph, subject);
      constant.resize(own.size());
      for (std::size_t i = 0; i < own.size(); ++i) constant[i] = constant[i] || own[i];
    }
  }
}

u64 ErrorTarget::next_check(u64 blocks) const {
  // Quasi-random points are most even at powers of two; others are judged four times as often.
  const u64 power = std::bit_floor(std::max<u64>(blocks, 1));
  const u64 step = plan_->points == Points::random ? std::max<u64>(power / 4, 1) : power;
  return (blocks / step + 1) * step;
}

std::optional<std::string> ErrorTarget::unmet(const std::vector<Result>& results) const {
  for (const Result& result : results) {
    const auto judged = constant_.find(result.name);
    if (judged == constant_.end()) continue;
    const std::size_t for_each_item = result.estimates.size() / judged->second.size();
    for (std::size_t k = 0; k < result.estimates.size(); ++k) {
      const Estimate& estimate = result.estimates[k];
      const bool small = estimate.std_error <= rule_->error.value_or(-1) ||
                         (rule_->relative_error &&
                          estimate.std_error <= *rule_->relative_error * std::fabs(estimate.value));
      if (!(estimate.trusted && small) && !estimate.exempt && !judged->second[k / for_each_item])
        return result.name;
    }
  }
  return std::nullopt;
}

}  // namespace tombola
