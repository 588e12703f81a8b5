#include "core/front/rare_event.hpp"

#include <algorithm>

#include "core/front/outputs/catalogue.hpp"
#include "core/ir/rewrite.hpp"
#include "core/plugin/built_in.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Up to this score, a probability still tells the tail above it to nine digits.
constexpr double far_score = 5;

NodeId margin_of(Symbolic event, const Formula& written) {
  if (event->is(Fn::logical_and) || event->is(Fn::logical_or)) {
    fail(written.position,
         "rare must be one comparison; for a < 0 and b < 0 write max(a, b) < 0, and for a < 0 or b "
         "< 0 write min(a, b) < 0");
  }
  if (!event->is(Fn::less) && !event->is(Fn::at_most))
    fail(written.position,
         "rare must be a comparison by <, <=, > or >=, such as margin < 0, whose two sides show "
         "how near a sample comes");
  if (event->shape.rank > 0)
    fail(written.position,
         "rare must compare single numbers, but this is {}; compare its min or max",
         event->shape.described());
  const Graph::DoublePrecision in_double(*event.graph);
  const Symbolic margin = event.operand(0) - event.operand(1);
  return event->is(Fn::less) ? margin.id : margin.map(Fn::double_below).id;
}

/// The low half of a Philox coordinate's 53 bits is as good as independent of its score, and saves a
/// small model a third of its time.
NodeId spare_coordinate(Plan& plan) {
  if (plan.sampler_plugin->name != default_sampler() || !plan.sampler_plugin->built_in)
    return plan.more_coordinates({});
  Graph& graph = plan.graph;
  const Graph::DoublePrecision in_double(graph);
  const NodeId coordinates = graph[graph[plan.rare->scores[0]].operands[0]].operands[0];
  const Symbolic first{&graph, graph[coordinates].shape.rank == 0
                                   ? coordinates
                                   : graph.column_of(graph.flatten(coordinates), 0)};
  return (first * 0x1p26 - (first * 0x1p26).map(Fn::floor)).id;
}

}  // namespace

NodeId scores_of(Graph& graph, NodeId coordinates) {
  const Graph::DoublePrecision in_double(graph);
  return graph.assume(graph.map(Fn::norminv, {coordinates}),
                      {Element::f64, graph[coordinates].shape, {-40, 40, false}});
}

NodeId from_scores(Graph& graph, NodeId scores, const std::function<NodeId(NodeId)>& make) {
  std::map<NodeId, NodeId> round_trips;
  NodeId u = -1;
  {
    const Graph::DoublePrecision in_double(graph);
    u = graph.map(Fn::minimum,
                  {graph.map(Fn::normcdf, {scores}), graph.literal(largest_below_one)});
    round_trips[graph.map(Fn::norminv, {u})] = scores;
  }
  return substitute(graph, make(u), round_trips);
}

NodeId drawn_from_scores(Graph& graph, Distribution& distribution, NodeId scores) {
  const NodeId usual = from_scores(graph, scores, [&](NodeId u) { return distribution.drawn(u); });
  if (distribution.call().plugin().has_trait("normal_scores") && !distribution.is_truncated())
    return usual;
  const Graph::DoublePrecision in_double(graph);
  const Symbolic z{&graph, scores};
  const NodeId far = graph.branch(z.like(far_score).below(z).frozen().id,
                                  distribution.upper_quantile((-z).map(Fn::normcdf).id), usual);
  return graph[usual].is_boolean() ? graph.map(Fn::to_boolean, {far}) : far;
}

void plan_rare_event(Planning& planning) {
  Plan& plan = *planning.plan;
  Graph& graph = plan.graph;
  const Formula& written = plan.experiment.rare.value();
  const Symbolic event{&graph, planning.lowering->numeric_array(written, "rare").node};
  RareEvent& rare = plan.rare.emplace(RareEvent{
      .event = event.id, .margin = margin_of(event, written), .ratio = graph.given(-1, {})});
  const Graph::DoublePrecision in_double(graph);
  rare.log_ratio = graph.map(Fn::log, {rare.ratio});
  const std::vector<NodeId> read = graph.reachable({rare.margin});
  i64 dimensions = 0;
  for (const Variable& input : plan.variables) {
    if (input.source < 0 || graph[input.source].op != Op::coordinates ||
        !std::ranges::binary_search(read, input.source))
      continue;
    rare.scores.push_back(scores_of(graph, input.source));
    dimensions += rare.inputs.emplace_back(input.name, graph[input.source].shape.size()).second;
  }
  if (dimensions == 0) {
    fail(written.position, "no input that can be steered moves this comparison{}",
         graph[rare.margin].varies ? "; draws in loops and arrangements are not steered, so draw a "
                                     "vector in inputs, and read it as x[step]"
                                   : "");
  }
  if (dimensions > most_steered_scores)
    fail(written.position, "rare can steer {} numbers at most, but this reads {}",
         with_commas(most_steered_scores), with_commas(dimensions));
  if (plan.samples < fewest_rare_samples)
    fail(written.position, "the search for a rare event needs samples to be {} or more",
         with_commas(fewest_rare_samples));
}

void finish_rare_event(Planning& planning) {
  Plan& plan = *planning.plan;
  RareEvent& rare = plan.rare.value();
  rare.coordinate = spare_coordinate(plan);
  rare.stream = planning.free_stream();
  // The results are judged by the event's own probability, which follows the last output.
  PlannedOutput event{.sink = {.condition = plan.graph.boolean(true), .arguments = {rare.event}}};
  event.estimator = sample_mean(
      plan, new_subject(plan, "probability", "the rare event", plan.experiment.outputs.size()),
      event);
  event.estimator->has_error_bar = false;
  add_reducer(plan, std::move(event));
}

}  // namespace tombola
