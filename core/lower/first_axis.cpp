// Functions over the first axis: reductions, running totals and sorting.
#include <algorithm>
#include <cmath>

#include "core/lower/array_functions.hpp"
#include "core/lower/indexing.hpp"
#include "core/lower/spread.hpp"

namespace tombola {
namespace {

/// What is left of x's axes once the first is reduced.
Term reduced(const Term& x, NodeId node) { return {node, {x.axes[1], {}}}; }

Term fold(Graph& graph, const Term& x, Reduction reduction) {
  return reduced(x, graph.reduce(reduction, x.node, x.axes[0].mask));
}

Term running(Graph& graph, const Term& x, Reduction reduction) {
  return x.with(graph.scan(reduction, filled(graph, x, graph.literal(identity_of(reduction)))));
}

NodeId variance_of(Graph& graph, const Term& x) {
  const NodeId freedom = graph.map(
      Fn::maximum,
      {graph.map(Fn::subtract, {length_of(graph, x), graph.literal(1)}), graph.literal(0)});
  return graph.map(Fn::divide, {fold(graph, x, Reduction::squared_deviations).node, freedom});
}

Term deviation_of(Graph& graph, const Term& x) {
  return reduced(
      x, graph.narrow(root_of_squares(graph, x, std::bind_front(variance_of, std::ref(graph)))));
}

/// With what is not selected last in order.
NodeId sort_keys(Graph& graph, const Term& x) { return filled(graph, x, graph.literal(HUGE_VAL)); }

Term median_of(Graph& graph, const Term& x) {
  const auto middle = [&](double shift) {
    const NodeId count = graph.map(Fn::subtract, {length_of(graph, x), graph.literal(shift)});
    NodeId k = graph.map(Fn::floor_divide, {count, graph.literal(2)});
    // For an odd number of items, the two middles are then one node.
    if (graph[k].literal) k = graph.literal(*graph[k].value);
    return graph.map(Fn::multiply, {graph.kth(sort_keys(graph, x), k), graph.literal(0.5)});
  };
  return reduced(x, graph.map(Fn::add, {middle(1), middle(0)}));
}

Term sort_of(Graph& graph, const Term& x) {
  Term result = x.with(graph.sort(sort_keys(graph, x)));
  if (graph[x.node].is_boolean()) result.node = graph.map(Fn::to_boolean, {result.node});
  result.axes[0] = {};
  if (x.axes[0].mask)
    result.axes[0].mask = leading(graph, graph[x.node].shape.rows, length_of(graph, x));
  return result;
}

Term order_of(Graph& graph, const Term& x) {
  Term result = compacted(graph, x);
  const NodeId keys = sort_keys(graph, result);
  result.axes[0].labels = nullptr;
  return result.with(graph.order(keys));
}

Term rank_of(Graph& graph, const Term& x) {
  const NodeId sorted = graph.sort(sort_keys(graph, x));
  const NodeId last =
      graph.map(Fn::minimum, {graph.search(sorted, x.node, false), length_of(graph, x)});
  const NodeId first = graph.map(Fn::add, {graph.search(sorted, x.node, true), graph.literal(1)});
  return x.with(graph.map(Fn::multiply, {graph.map(Fn::add, {first, last}), graph.literal(0.5)}));
}

Term differences_of(Graph& graph, const Term& x) {
  const Term packed = compacted(graph, x);
  const i64 n = std::max<i64>(graph[x.node].shape.rows - 1, 0);
  const NodeId earlier = graph.counting(n);
  const NodeId later = graph.map(Fn::add, {earlier, graph.literal(1)});
  Term result = x.with(graph.map(
      Fn::subtract, {graph.gather(packed.node, later), graph.gather(packed.node, earlier)}));
  result.axes[0] = {};
  if (x.axes[0].mask) result.axes[0].mask = graph.map(Fn::less, {later, length_of(graph, x)});
  return result;
}

Term quantified(Graph& graph, const Term& x, Reduction reduction) {
  return fold(graph, graph[x.node].is_boolean() ? x : x.with(graph.map(Fn::to_boolean, {x.node})),
              reduction);
}

ArrayFunction along(const std::string& name, std::string summary, Term (*f)(Graph&, const Term&)) {
  return array_function(name, "x", std::move(summary),
                        [f](Lowering& lowering, const Arguments& arguments) {
                          return f(lowering.graph(), first_axis_argument(lowering, arguments, "x"));
                        });
}

ArrayFunction extreme(const std::string& name, Reduction reduction, std::string summary) {
  return {name, "x, ...", std::move(summary), [reduction](Lowering& lowering, const Formula& call) {
            if (call.parts.size() < 2) {
              return fold(lowering.graph(), first_axis_argument(lowering, {call, "x"}, "x"),
                          reduction);
            }
            std::optional<Term> result;
            for (const Formula& part : call.parts) {
              if (!part.keyword.empty())
                fail(part.position, "{} takes no named arguments", call.text);
              const Term next = lowering.numbers(part);
              result = result ? lowering.apply(item_function(step_of(reduction)), {*result, next},
                                               call.position)
                              : next;
            }
            return result.value();
          }};
}

Term length(Lowering& lowering, const Arguments& arguments) {
  const Term x = lowering.array(arguments["x"]);
  if (lowering.shape(x).rank == 0) first_axis_argument(lowering, arguments, "x");
  return {length_of(lowering.graph(), x)};
}

}  // namespace

Term first_axis_argument(Lowering& lowering, const Arguments& arguments,
                         const std::string& parameter) {
  Term x = lowering.numbers(arguments[parameter]);
  if (lowering.shape(x).rank == 0) {
    fail(arguments.call().position,
         "here {} works over the items of a vector, but this is a single number; to reduce over "
         "samples, make it the outermost call of an entry in outputs",
         arguments.call().text);
  }
  return x;
}

Term sum_of(Graph& graph, const Term& x) { return fold(graph, x, Reduction::sum); }

std::vector<ArrayFunction> first_axis_functions() {
  using X = const Term&;
  return {
      along("sum", "The sum of the items, or of each column.", sum_of),
      along("prod", "The product of the items, or of each column.",
            [](Graph& g, X x) { return fold(g, x, Reduction::product); }),
      along("mean", "The mean of the items, or of each column.",
            [](Graph& g, X x) { return reduced(x, mean_along(g, x)); }),
      along("var", "The variance of the items, or of each column, dividing by n - 1.",
            [](Graph& g, X x) { return reduced(x, variance_of(g, x)); }),
      along("sd", "The square root of var.", deviation_of),
      extreme("min", Reduction::minimum,
              "The least item; or item by item, the least of several arguments."),
      extreme("max", Reduction::maximum,
              "The greatest item; or item by item, the greatest of several arguments."),
      along("median", "The middle item, or the mean of the middle two.", median_of),
      along("any", "Whether some item is true.",
            [](Graph& g, X x) { return quantified(g, x, Reduction::any); }),
      along("all", "Whether every item is true.",
            [](Graph& g, X x) { return quantified(g, x, Reduction::all); }),
      array_function("len", "x", "The number of items or rows.", length),
      along("cumsum", "The running sums.",
            [](Graph& g, X x) { return running(g, x, Reduction::sum); }),
      along("cumprod", "The running products.",
            [](Graph& g, X x) { return running(g, x, Reduction::product); }),
      along("diff", "Each item less the one before it.", differences_of),
      along("sort", "The items, or each column, in ascending order.", sort_of),
      along("order", "The indices that sort x; equal items keep their order.", order_of),
      along("rank", "Each item's place from 1 in ascending order; ties get their average.",
            rank_of),
  };
}

}  // namespace tombola
