// The array IR: its builder, its types, its verifier, and loops that carry arrays.
#include "core/ir/evaluate.hpp"
#include "core/ir/verify.hpp"
#include "core/run/replayer.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

std::string fault_in(const Graph& graph, NodeId root) {
  try {
    verify(graph, {root});
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "";
}

TEST(Ir, TheBuilderSharesEqualOperationsAndComputesConstantsButRewritesNothing) {
  Graph graph;
  const NodeId x = graph.coordinates(0, {});
  const NodeId square = graph.map(Fn::power, {x, graph.literal(2)});
  EXPECT_TRUE(graph[square].is(Fn::power));
  EXPECT_EQ(graph.map(Fn::power, {x, graph.literal(2)}), square);
  EXPECT_THAT(graph[graph.sum(graph.counting(5))].value->items, ElementsAre(10));
  EXPECT_NE(graph.data({{}, {1}}), graph.data({{}, {1}}));
}

TEST(Ir, TypesFollowRangesAndNaN) {
  const auto plan = make_plan(parse_experiment(R"(
inputs:
  k: integers(1, 6)
  z: normal()
model:
  place: 2*k - 2
  signed: k - 3
  high: z > 0
  logged: log(z) > 0
)",
                                               "types.yaml"));
  std::vector<std::string> types;
  for (const Variable& variable : std::span(plan->variables).subspan(2))
    types.push_back(plan->graph[variable.term.node].described());
  EXPECT_THAT(types, ElementsAre("index in 0..10", "integer in -2..3", "bool", "bool or NaN"));
}

TEST(Ir, TheVerifierNamesTheRuleThatIsBroken) {
  Graph graph;
  const NodeId v = graph.coordinates(0, Shape::vector(3));
  const NodeId step = graph.counter(3);
  const NodeId item = graph.gather(v, step);
  EXPECT_EQ(fault_in(graph, graph.each(step, item)), "");
  EXPECT_THAT(fault_in(graph, item), HasSubstr("outside every loop"));
  EXPECT_THAT(fault_in(graph, graph.gather(v, v)), HasSubstr("in range"));
  EXPECT_THAT(fault_in(graph, graph.sum(v, v)), HasSubstr("a mask has a boolean"));
  const NodeId stray = graph.map(Fn::add, {item, graph.state(step, 0, {})});
  EXPECT_THAT(fault_in(graph, graph.each(step, stray)), HasSubstr("states that it carries"));
  const NodeId total = graph.state(step, 1, {});
  const NodeId grows = graph.loop(step, {{total}, {graph.literal(0)}, {v}});
  EXPECT_THAT(fault_in(graph, graph.final_state(grows, 0)), HasSubstr("keep its shape"));
}

TEST(Ir, ALoopCarriesArraysOnTheHostAndInAKernel) {
  const auto plan =
      make_plan(parse_experiment("sampler: all\ninputs:\n  k: integers(1, 3)\n", "loop.yaml"));
  Graph& graph = plan->graph;
  const NodeId k = plan->variables[0].term.node;
  // One state steps through Fibonacci's numbers times k. The other notes the step at item t % 3.
  const NodeId t = graph.counter(10);
  const NodeId pair = graph.state(t, 0, Shape::vector(2));
  const NodeId notes = graph.state(t, 1, Shape::vector(3));
  const NodeId place = graph.map(Fn::modulo, {t, graph.literal(3)});
  const NodeId loop =
      graph.loop(t, {{pair, notes},
                     {graph.stack({graph.literal(0), k}), k},
                     {graph.stack({graph.column_of(pair, 1), graph.sum(pair)}),
                      graph.operation(Op::update, {notes, place, t}, Shape::vector(3))},
                     {graph.sum(notes)}});
  const std::vector nodes{graph.final_state(loop, 0), graph.final_state(loop, 1),
                          graph.path(loop, 0)};
  const std::vector<Numbers> expected{{110, 178}, {9, 7, 8}, {6, 4, 3, 3, 6, 9, 12, 15, 18, 21}};
  const Recording recorded = Replayer(*plan, choose_device(device(), 1)).replay(nodes, 1, 1);
  const Given two{{plan->variables[0].source, std::make_shared<const Value>(Value{{}, {2}})}};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    EXPECT_EQ(evaluate(graph, nodes[i], two)->items, expected[i]);
    EXPECT_EQ(recorded[i].items, expected[i]);
  }
}

}  // namespace
}  // namespace tombola::test
