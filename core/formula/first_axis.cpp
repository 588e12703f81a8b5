// Functions over the first axis: reductions, running totals and sorting.
#include <algorithm>
#include <cmath>

#include "core/formula/array_functions.hpp"
#include "core/formula/group_sums.hpp"
#include "core/formula/indexing.hpp"
#include "core/formula/operations.hpp"
#include "core/formula/spread.hpp"

namespace tombola {
namespace {

/// What is left of x's axes once the first is reduced.
Term reduced(const Term& x, NodeId node) { return {node, {x.axes[1], {}}}; }

NodeId with_identity(Graph& graph, const Term& x, std::string_view function) {
  return filled(graph, x, graph.literal(identity_of(item_function(function))));
}

Term fold(Graph& graph, const Term& x, std::string_view function) {
  return reduced(x, graph.reduce(function, with_identity(graph, x, function)));
}

Term running(Graph& graph, const Term& x, std::string_view function) {
  const NodeId items = with_identity(graph, x, function);
  return x.with(graph.add({.op = Op::scan,
                           .arguments = {items},
                           .shape = graph[items].shape,
                           .function = &item_function(function),
                           .wide = graph[items].wide || graph[items].truth}));
}

/// `plain`, once a faster form of it is noted if there is one.
Term with_shortcut(Graph& graph, const Term& x, GroupStatistic statistic, Term plain) {
  offer_shortcut(graph, x, statistic, plain.node);
  return plain;
}

Term variance_of(Graph& graph, const Term& x, bool as_root) {
  const Term centred = deviations(graph, x);
  const NodeId squares = sum_of_squares(graph, centred);
  offer_shortcut(graph, x, GroupStatistic::squared_deviations, squares);
  const NodeId freedom = graph.map(
      "maximum", {graph.map("-", {length_of(graph, x), graph.literal(1)}), graph.literal(0)});
  if (!as_root) return reduced(x, graph.map("/", {squares, freedom}));
  return reduced(x, root_of_squares(graph, x.node, centred, squares, [&](NodeId sum) {
                   return graph.map("sqrt", {graph.map("/", {sum, freedom})});
                 }));
}

/// Sorted, with what is not selected last.
NodeId sorted_items(Graph& graph, const Term& x) {
  return graph.sort(with_identity(graph, x, "minimum"));
}

/// Data are sorted once, on the host. What is selected of them is then counted off in that order.
NodeId median_of_selected_data(Graph& graph, const Term& x, NodeId mask) {
  const NodeId order = graph.order(x.node);
  const NodeId so_far = running(graph, {graph.gather(mask, order)}, "+").node;
  const NodeId count = length_of(graph, x);
  const NodeId half = graph.map("*", {count, graph.literal(0.5)});
  const auto first_past_half = [&](std::string_view comparison) {
    const NodeId later = graph.map("where", {graph.map(comparison, {half, so_far}),
                                             graph.sort(x.node), graph.literal(HUGE_VAL)});
    return graph.map("*", {graph.reduce("minimum", later), graph.literal(0.5)});
  };
  return graph.map(
      "where", {graph.map("<", {graph.literal(0), count}),
                graph.map("+", {first_past_half("<="), first_past_half("<")}), graph.literal(NAN)});
}

/// Whether it is a vector of data with no NaN.
bool is_plain_data(const Node& node) {
  return node.constant() && node.shape.rank == 1 && node.shape.rows > 0 && !has_nan(*node.value);
}

Term median_of(Graph& graph, const Term& x) {
  const std::optional<NodeId>& mask = x.axes[0].mask;
  if (mask && is_plain_data(graph[x.node]))
    return reduced(x, median_of_selected_data(graph, x, *mask));
  const NodeId sorted = sorted_items(graph, x);
  const auto middle = [&](double shift) {
    const NodeId count = graph.map("-", {length_of(graph, x), graph.literal(shift)});
    const NodeId item = graph.checked_gather(sorted, graph.map("//", {count, graph.literal(2)}));
    return graph.map("*", {item, graph.literal(0.5)});
  };
  return reduced(x, graph.map("+", {middle(1), middle(0)}));
}

Term sort_of(Graph& graph, const Term& x) {
  Term result = x.with(sorted_items(graph, x));
  if (graph[x.node].truth) result.node = graph.map("truth", {result.node});
  result.axes[0] = {};
  if (x.axes[0].mask)
    result.axes[0].mask = leading(graph, graph[x.node].shape.rows, length_of(graph, x));
  return result;
}

Term order_of(Graph& graph, const Term& x) {
  Term result = compacted(graph, x);
  const NodeId keys = with_identity(graph, result, "minimum");
  result.axes[0].labels = nullptr;
  return result.with(graph.order(keys));
}

Term rank_of(Graph& graph, const Term& x) {
  // Data keep their ranks when they are permuted.
  if (const auto permuted = graph.as_permuted_data(x.node); permuted && !x.is_selection())
    return x.with(graph.gather(rank_of(graph, {permuted->data}).node, permuted->permutation));
  const NodeId sorted = sorted_items(graph, x);
  const NodeId last =
      graph.map("minimum", {graph.search(sorted, x.node, false), length_of(graph, x)});
  const NodeId first = graph.map("+", {graph.search(sorted, x.node, true), graph.literal(1)});
  return x.with(graph.map("*", {graph.map("+", {first, last}), graph.literal(0.5)}));
}

Term differences_of(Graph& graph, const Term& x) {
  const Term packed = compacted(graph, x);
  const i64 n = std::max<i64>(graph[x.node].shape.rows - 1, 0);
  const NodeId earlier = graph.counting(n);
  const NodeId later = graph.map("+", {earlier, graph.literal(1)});
  Term result = x.with(
      graph.map("-", {graph.gather(packed.node, later), graph.gather(packed.node, earlier)}));
  result.axes[0] = {};
  if (x.axes[0].mask) result.axes[0].mask = graph.map("<", {later, length_of(graph, x)});
  return result;
}

/// `any` is the greatest of the truth values, and `all` the least.
Term quantified(Graph& graph, const Term& x, bool every) {
  const NodeId start = graph.literal({{}, {every ? 1.0 : 0.0}}, true);
  const NodeId truths = filled(graph, x.with(graph.map("truth", {x.node})), start);
  const NodeId extreme = graph.reduce(every ? "minimum" : "maximum", truths);
  return reduced(x, graph.map("<", {graph.literal(0), extreme}));
}

ArrayFunction along(const std::string& name, std::string summary, Term (*f)(Graph&, const Term&)) {
  return array_function(name, "x", std::move(summary),
                        [f](Lowering& lowering, const Arguments& arguments) {
                          return f(lowering.graph(), first_axis_argument(lowering, arguments, "x"));
                        });
}

ArrayFunction extreme(const std::string& name, const std::string& function, std::string summary) {
  return {
      name, "x, ...", std::move(summary), [function](Lowering& lowering, const Formula& call) {
        if (call.parts.size() < 2) {
          return fold(lowering.graph(), first_axis_argument(lowering, {call, "x"}, "x"), function);
        }
        std::optional<Term> result;
        for (const Formula& part : call.parts) {
          if (!part.keyword.empty()) fail(part.position, "{} takes no named arguments", call.text);
          const Term next = lowering.numbers(part);
          result = result ? lowering.apply(item_function(function), {*result, next}, call.position)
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

Term sum_of(Graph& graph, const Term& x) { return fold(graph, x, "+"); }

std::vector<ArrayFunction> first_axis_functions() {
  using X = const Term&;
  return {
      along("sum", "The sum of the items, or of each column.",
            [](Graph& g, X x) { return with_shortcut(g, x, GroupStatistic::sum, sum_of(g, x)); }),
      along("prod", "The product of the items, or of each column.",
            [](Graph& g, X x) { return fold(g, x, "*"); }),
      along("mean", "The mean of the items, or of each column.",
            [](Graph& g, X x) {
              return with_shortcut(g, x, GroupStatistic::mean, reduced(x, mean_along(g, x)));
            }),
      along("var", "The variance of the items, or of each column, dividing by n - 1.",
            [](Graph& g, X x) { return variance_of(g, x, false); }),
      along("sd", "The square root of var.", [](Graph& g, X x) { return variance_of(g, x, true); }),
      extreme("min", "minimum", "The least item; or item by item, the least of several arguments."),
      extreme("max", "maximum",
              "The greatest item; or item by item, the greatest of several arguments."),
      along("median", "The middle item, or the mean of the middle two.", median_of),
      along("any", "Whether some item is true.",
            [](Graph& g, X x) { return quantified(g, x, false); }),
      along("all", "Whether every item is true.",
            [](Graph& g, X x) { return quantified(g, x, true); }),
      array_function("len", "x", "The number of items or rows.", length),
      along("cumsum", "The running sums.", [](Graph& g, X x) { return running(g, x, "+"); }),
      along("cumprod", "The running products.", [](Graph& g, X x) { return running(g, x, "*"); }),
      along("diff", "Each item less the one before it.", differences_of),
      along("sort", "The items, or each column, in ascending order.", sort_of),
      along("order", "The indices that sort x; equal items keep their order.", order_of),
      along("rank", "Each item's place from 1 in ascending order; ties get their average.",
            rank_of),
  };
}

}  // namespace tombola
