#include "core/run/pilot.hpp"

#include <algorithm>
#include <cmath>

namespace tombola {
namespace {

constexpr u64 most_rows = 4096;
/// Where a condition holds for fewer, the pilot goes on looking, for so many batches.
constexpr std::size_t enough_values = 64;
constexpr u64 most_batches = 256;
/// In additions: what one batch may cost, and all of them.
constexpr double batch_budget = 1e8;
constexpr double total_budget = 4e8;

struct Seen {
  PilotValues selected;
  PilotValues anywhere;
};

/// Adds a batch to what a reducer has seen. Returns whether it wants more.
bool take(const Plan& plan, const Reducer& reducer, const std::vector<NodeId>& nodes,
          const Recording& batch, Seen& seen) {
  const auto values_of = [&](NodeId id) -> const Value& {
    return batch[std::ranges::find(nodes, id) - nodes.begin()];
  };
  const bool conditional = plan.graph[reducer.wiring.condition].varies;
  const bool first = seen.selected.empty();
  const i64 items = plan.graph[reducer.pilot_nodes[0]].shape.size();
  seen.selected.resize(reducer.pilot_nodes.size(), std::vector<std::vector<double>>(items));
  seen.anywhere.resize(reducer.pilot_nodes.size(), std::vector<std::vector<double>>(items));
  bool wants_more = false;
  for (std::size_t k = 0; k < reducer.pilot_nodes.size(); ++k) {
    const std::vector<double>& values = values_of(reducer.pilot_nodes[k]).items;
    const double* const holds =
        conditional ? values_of(reducer.pilot_condition).items.data() : nullptr;
    for (i64 item = 0; item < items; ++item) {
      std::vector<double>& selected = seen.selected[k][item];
      if (selected.size() >= enough_values) continue;
      for (std::size_t at = item; at < values.size(); at += items) {
        if (!std::isfinite(values[at])) continue;
        if (!conditional || holds[at] == 1) selected.push_back(values[at]);
        if (conditional && first) seen.anywhere[k][item].push_back(values[at]);
      }
      wants_more = wants_more || (conditional && selected.size() < enough_values);
    }
  }
  return wants_more;
}

}  // namespace

Pilot::Pilot(Plan& plan) : plan_(&plan) {
  std::set<NodeId> nodes;
  for (const auto& reducer : plan.outputs) {
    if (reducer->pilot_nodes.empty()) continue;
    nodes.insert(reducer->pilot_nodes.begin(), reducer->pilot_nodes.end());
    if (!plan.graph[reducer->wiring.condition].varies) continue;
    reducer->pilot_condition =
        plan.graph.broadcast(reducer->wiring.condition, plan.graph[reducer->pilot_nodes[0]].shape);
    nodes.insert(reducer->pilot_condition);
  }
  nodes_.assign(nodes.begin(), nodes.end());
  if (!nodes_.empty()) recorder_.emplace(plan, nodes_, Role::pilot, most_rows);
}

void Pilot::calibrate() {
  std::vector<Seen> seen(plan_->outputs.size());
  const double cost = recorder_ ? recorder_->program().cost : 1;
  const auto rows = static_cast<u64>(std::clamp<double>(batch_budget / cost, 8, most_rows));
  bool wanted = recorder_.has_value();
  for (u64 batch = 0;
       wanted && batch < most_batches && static_cast<double>(batch * rows) * cost < total_budget;
       ++batch) {
    const Recording values = recorder_->record(0, batch * rows, rows);
    wanted = false;
    for (std::size_t k = 0; k < seen.size(); ++k) {
      const Reducer& reducer = *plan_->outputs[k];
      if (!reducer.pilot_nodes.empty())
        wanted = take(*plan_, reducer, nodes_, values, seen[k]) || wanted;
    }
  }
  for (std::size_t k = 0; k < seen.size(); ++k) {
    PilotValues& values = seen[k].selected;
    for (std::size_t variable = 0; variable < values.size(); ++variable) {
      for (std::size_t item = 0; item < values[variable].size(); ++item) {
        if (values[variable][item].empty())
          values[variable][item] = seen[k].anywhere[variable][item];
        std::ranges::sort(values[variable][item]);
      }
    }
    plan_->outputs[k]->calibrate(values);
  }
}

}  // namespace tombola
