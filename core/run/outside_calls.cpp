#include "core/run/outside_calls.hpp"

#include "core/ir/rewrite.hpp"

namespace tombola {
namespace {

/// A call may stand in the loop over a sensitivity's factors, which carries nothing from step to step.
std::optional<NodeId> counter_around(const Graph& graph, const Node& call) {
  for (const NodeId id : graph.reachable(call.operands)) {
    if (graph[id].op == Op::counter && std::ranges::count(call.regions, graph[id].region) > 0)
      return id;
  }
  return std::nullopt;
}

}  // namespace

void take_out_outside_calls(const Plan& plan, Program& program) {
  Graph& graph = *program.graph;
  const Graph::DoublePrecision in_double(graph);
  const std::vector<NodeId> nodes = graph.reachable(program.roots());
  for (const NodeId id : nodes) {
    if (graph[id].op == Op::given)
      program.given_columns =
          std::max(program.given_columns, graph[id].slot + graph[id].shape.size());
  }
  std::map<NodeId, NodeId> replacements;
  // The stage after which each node is known, and the calls by their models and operands.
  std::map<NodeId, int> stages;
  std::map<std::pair<int, std::vector<NodeId>>, OutsideCall> calls;
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    for (const NodeId operand : node.operands) stages[id] = std::max(stages[id], stages[operand]);
    if (!node.calls_outside()) continue;
    const int model = node.function->outside_model;
    const i64 width = width_of(plan.outside_models[model].results);
    const std::optional<NodeId> counter = counter_around(graph, node);
    const auto [found, is_new] =
        calls.try_emplace({model, node.operands}, OutsideCall{model, stages[id]});
    OutsideCall& call = found->second;
    if (is_new) {
      if (counter) call.times = std::lround(graph[*counter].range.high) + 1;
      for (const NodeId argument : substitute(graph, node.operands, replacements)) {
        const NodeId row = graph[argument].shape.rank == 2 ? graph.flatten(argument) : argument;
        call.arguments.push_back(counter ? graph.each(*counter, graph.map(Fn::to_number, {row}))
                                         : row);
      }
      call.first_column =
          std::exchange(program.given_columns, program.given_columns + call.times * width);
      program.outside_calls.push_back(call);
    }
    ++stages[id];
    const i64 column = node.function->outside_column;
    NodeId places = graph.map(
        Fn::add, {graph.counting(node.shape.size()), graph.literal(static_cast<double>(column))});
    if (counter)
      places = graph.map(
          Fn::add,
          {places, graph.map(Fn::multiply, {*counter, graph.literal(static_cast<double>(width))})});
    replacements[id] =
        graph.gather(graph.given(call.first_column, Shape::vector(call.times * width)), places);
  }
  if (!replacements.empty()) program.set_roots(substitute(graph, program.roots(), replacements));
}

}  // namespace tombola
