// The points at which sensitivity evaluates a model: two independent ones, A and B, and for each
// factor the point that is A with that factor from B.
#include "core/estimate/estimators.hpp"
#include "core/front/outputs/catalogue.hpp"
#include "core/ir/rewrite.hpp"

namespace tombola {
namespace {

struct Factors {
  std::vector<const Variable*> inputs;
  /// For each item of those.
  std::vector<std::string> names;
  std::vector<u64> surely_read;
};

Factors factors_of(const Request& request, NodeId y) {
  const Graph& graph = request.graph();
  const Position& position = request.arguments.call().position;
  std::set<NodeId> sources;
  for (const NodeId id : graph.reachable({y})) {
    if (graph[id].is_random()) sources.insert(id);
  }
  Factors factors;
  for (const Variable& input : request.plan.variables) {
    if (input.section != Variable::Section::inputs) continue;
    const bool is_read = sources.erase(input.source) > 0;
    if (!input.independent) {
      if (!is_read) continue;
      fail(position,
           "Sobol indices are defined only for independent inputs, but '{}' is correlated, "
           "depends on another input, or has items that depend on each other",
           input.name);
    }
    factors.inputs.push_back(&input);
    const Shape own = graph[*input.independent].shape;
    std::array<Labels, 2> labels{input.term.axes[0].labels, input.term.axes[1].labels};
    if (!labels[0]) labels[0] = request.lowering.paired_labels(input.term.node);
    for (i64 i = 0; i < own.size(); ++i) {
      factors.names.push_back(own.rank == 0
                                  ? input.name
                                  : fmt::format("{}[{}]", input.name, place_name(own, labels, i)));
      // The model may read only some items of a vector.
      factors.surely_read.push_back(is_read && own.rank == 0 ? 1 : 0);
    }
  }
  if (!sources.empty() || factors.inputs.empty()) {
    fail(position,
         "Sobol indices need all that is random to be independent inputs, and the draws of a loop "
         "or a function are not; draw a vector in inputs, and read it as x[step]");
  }
  return factors;
}

/// All sensitivities of a run share one point B.
NodeId second_point(Plan& plan, const Variable& input) {
  const auto [found, added] = plan.second_points.emplace(input.source, 0);
  if (added) found->second = plan.more_coordinates(plan.graph[input.source].shape);
  if (plan.graph[input.source].op == Op::coordinates) return found->second;
  // The source is normal scores in single precision.
  const Graph::DoublePrecision in_double(plan.graph);
  return plan.graph.to_single(plan.graph.map(Fn::norminv, {found->second}));
}

}  // namespace

std::unique_ptr<Estimator> reduce_sensitivity(Request& request) {
  Graph& graph = request.graph();
  const Position& position = request.arguments.call().position;
  const NodeId y = request.take_items({request.values("y")})[0];
  if (graph[y].shape.rank != 0)
    fail(position, "sensitivity takes a single number, not {}", graph[y].shape.described());
  if (request.plan.enumerates())
    fail(position, "sensitivity needs a sampler; it cannot be enumerated");
  if (request.condition().varies) {
    fail(request.arguments["where"].position,
         "a condition on the inputs makes them dependent, and Sobol "
         "indices are defined only for independent inputs; truncate the inputs with min= and "
         "max= instead");
  }
  Factors factors = factors_of(request, y);

  const NodeId factor = graph.counter(std::ssize(factors.names));
  std::map<NodeId, NodeId> at_b;
  std::map<NodeId, NodeId> mixed;
  i64 first = 0;
  for (const Variable* const input : factors.inputs) {
    const NodeId a = input->independent.value();
    const Shape own = graph[a].shape;
    at_b[a] = substitute(graph, a, {{input->source, second_point(request.plan, *input)}});
    const NodeId numbers =
        graph.map(Fn::add, {graph.counting(own.size()), graph.literal(static_cast<double>(first))});
    mixed[a] = graph.map(Fn::where,
                         {graph.map(Fn::equal, {factor, graph.reshape(numbers, own)}), at_b[a], a});
    first += own.size();
  }
  const NodeId y_mixed = substitute(graph, y, mixed);
  const NodeId y_b = substitute(graph, y, at_b);
  const Graph::DoublePrecision in_double(graph);
  const NodeId changes = graph.each(factor, graph.map(Fn::subtract, {y_mixed, y}));
  request.output.sink.items = graph[changes].shape;
  request.output.sink.arguments = {y, y_b, changes};
  request.output.pilot_nodes = {y};
  return sensitivity_estimator(request.subject, std::move(factors.names),
                               std::move(factors.surely_read));
}

}  // namespace tombola
