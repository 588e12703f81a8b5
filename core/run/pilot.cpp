#include "core/run/pilot.hpp"

#include <algorithm>
#include <cmath>

#include "core/ir/evaluate.hpp"

namespace tombola {
namespace {

constexpr u64 most_rows = 4096;
/// Enough that some are sure to be among those that are not steered.
constexpr u64 fewest_steered_rows = 128;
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

/// The output's condition, for each item that the pilot records.
NodeId pilot_condition(Graph& graph, const PlannedOutput& output) {
  return graph.broadcast(output.sink.condition, graph[output.pilot_nodes[0]].shape);
}

/// Adds a batch to what an output has seen. Returns whether it wants more.
bool take(Plan& plan, const PlannedOutput& output, const std::vector<NodeId>& nodes,
          const Recording& batch, Seen& seen) {
  const auto values_of = [&](NodeId id) -> const Value& {
    return batch[std::ranges::find(nodes, id) - nodes.begin()];
  };
  const bool conditional = plan.graph[output.sink.condition].varies;
  const bool first = seen.selected.empty();
  const i64 items = plan.graph[output.pilot_nodes[0]].shape.size();
  seen.selected.resize(output.pilot_nodes.size(), std::vector<std::vector<double>>(items));
  seen.anywhere.resize(output.pilot_nodes.size(), std::vector<std::vector<double>>(items));
  std::vector<const std::vector<double>*> variables;
  for (const NodeId id : output.pilot_nodes) variables.push_back(&values_of(id).items);
  const double* const holds =
      conditional ? values_of(pilot_condition(plan.graph, output)).items.data() : nullptr;
  bool wants_more = false;
  for (i64 item = 0; item < items; ++item) {
    if (seen.selected[0][item].size() >= enough_values) continue;
    for (std::size_t at = item; at < variables[0]->size(); at += items) {
      const auto is_finite = [&](const auto* values) { return std::isfinite((*values)[at]); };
      if (!std::ranges::all_of(variables, is_finite)) continue;
      for (std::size_t k = 0; k < variables.size(); ++k) {
        if (!conditional || holds[at] == 1) seen.selected[k][item].push_back((*variables[k])[at]);
        if (conditional && first) seen.anywhere[k][item].push_back((*variables[k])[at]);
      }
    }
    wants_more = wants_more || (conditional && seen.selected[0][item].size() < enough_values);
  }
  return wants_more;
}

/// The items of the output's first variable that no input can change. Proving that takes an
/// evaluation of the model on the host, so it is tried only if the pilot saw one stay the same.
std::vector<u64> find_constant_items(const Graph& graph, const PlannedOutput& output,
                                     const PilotValues& values) {
  const auto never_varied = [](const std::vector<double>& seen) {
    return std::ranges::adjacent_find(seen, std::not_equal_to()) == seen.end();
  };
  std::vector<u64> found;
  // Under rare, the pilot sees a value only times its weight.
  const bool is_seen = !values.empty() && output.pilot_nodes[0] == output.subjects[0];
  if (values.empty() || (is_seen && std::ranges::none_of(values[0], never_varied))) return found;
  const std::vector<bool> constant = constant_items(graph, output.subjects[0]);
  for (u64 item = 0; item < constant.size(); ++item) {
    if (constant[item]) found.push_back(item);
  }
  return found;
}

}  // namespace

Pilot::Pilot(Plan& plan) : plan_(&plan) {
  std::set<NodeId> nodes;
  for (const PlannedOutput& output : plan.outputs) {
    if (output.pilot_nodes.empty()) continue;
    nodes.insert(output.pilot_nodes.begin(), output.pilot_nodes.end());
    if (plan.graph[output.sink.condition].varies) nodes.insert(pilot_condition(plan.graph, output));
  }
  nodes_.assign(nodes.begin(), nodes.end());
  calls_outside_ = plan.graph.calls_outside(nodes_);
  // The first cases of an enumeration are no sample of it, and any others will be visited too.
  const Role role = calls_outside_ && !plan.enumerates() ? Role::replay : Role::pilot;
  if (!nodes_.empty()) recorder_.emplace(plan, nodes_, role, most_rows);
}

void Pilot::calibrate() {
  std::vector<Seen> seen(plan_->outputs.size());
  const double cost = recorder_ ? recorder_->kernel().cost : 1;
  const u64 batches = calls_outside_ ? 1 : most_batches;
  const u64 seed = calls_outside_ ? plan_->experiment.seed : 0;
  const u64 rows =
      calls_outside_ ? outside_pilot_rows(plan_->samples)
                     : static_cast<u64>(std::clamp<double>(
                           batch_budget / cost, plan_->rare ? fewest_steered_rows : 8, most_rows));
  bool wanted = recorder_.has_value();
  for (u64 batch = 0;
       wanted && batch < batches && static_cast<double>(batch * rows) * cost < total_budget;
       ++batch) {
    const Recording values = recorder_->record(seed, batch * rows, rows);
    wanted = false;
    for (std::size_t k = 0; k < seen.size(); ++k) {
      const PlannedOutput& output = plan_->outputs[k];
      if (!output.pilot_nodes.empty())
        wanted = take(*plan_, output, nodes_, values, seen[k]) || wanted;
    }
  }
  for (std::size_t k = 0; k < seen.size(); ++k) {
    PilotValues& values = seen[k].selected;
    for (std::size_t variable = 0; variable < values.size(); ++variable) {
      for (std::size_t item = 0; item < values[variable].size(); ++item) {
        if (values[variable][item].empty())
          values[variable][item] = seen[k].anywhere[variable][item];
      }
    }
    const PlannedOutput& output = plan_->outputs[k];
    output.estimator->constant_items = find_constant_items(plan_->graph, output, values);
    output.estimator->calibrate(values);
  }
}

}  // namespace tombola
