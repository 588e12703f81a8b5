#include "core/formula/array_functions.hpp"

#include <algorithm>
#include <cmath>

#include "core/formula/algebra.hpp"
#include "core/formula/indexing.hpp"
#include "core/formula/spread.hpp"

namespace tombola {
namespace {

void require_rank(Lowering& lowering, const Term& x, int rank, const Arguments& arguments) {
  if (lowering.shape(x).rank == rank) return;
  fail(arguments.call().position, "{} takes {}, not {}", arguments.call().text,
       rank == 1 ? "a vector" : "a matrix", lowering.shape(x).described());
}

Term choose(Lowering& lowering, const Arguments& arguments) {
  return lowering.apply(item_function("where"),
                        {lowering.numbers(arguments["condition"]), lowering.array(arguments["a"]),
                         lowering.array(arguments["b"])},
                        arguments.call().position);
}

Term norm(Lowering& lowering, const Arguments& arguments) {
  Graph& graph = lowering.graph();
  const Term v = first_axis_argument(lowering, arguments, "v");
  const auto root = [&](NodeId squares) { return graph.map("sqrt", {squares}); };
  return {root_of_squares(graph, v.node, v, sum_of_squares(graph, v), root), {v.axes[1], {}}};
}

Term normalize(Lowering& lowering, const Arguments& arguments) {
  const Term v = first_axis_argument(lowering, arguments, "v");
  return v.with(lowering.graph().map("/", {v.node, sum_of(lowering.graph(), v).node}));
}

/// Deviations from the mean, and the sum of their squares. Reordering changes neither the mean nor
/// that sum, so for permuted data they come from the host and one pass is enough.
std::pair<Term, NodeId> spread_of(Graph& graph, const Term& x) {
  if (const auto permuted = graph.as_permuted_data(x.node); permuted && !x.is_selection()) {
    const Term centred = deviations(graph, {permuted->data});
    return {x.with(graph.gather(centred.node, permuted->permutation)),
            sum_of_squares(graph, centred)};
  }
  const Term centred = deviations(graph, x);
  return {centred, sum_of_squares(graph, centred)};
}

Term correlation(Lowering& lowering, const Arguments& arguments) {
  Graph& graph = lowering.graph();
  std::array terms{first_axis_argument(lowering, arguments, "a"),
                   first_axis_argument(lowering, arguments, "b")};
  const Shape a = lowering.shape(terms[0]);
  const Shape b = lowering.shape(terms[1]);
  if (a.rows != b.rows) {
    fail(arguments.call().position, "the shapes do not fit: {} and {}", a.described(),
         b.described());
  }
  const auto quotient = [&](std::vector<Term> centred, const std::vector<NodeId>& squares) {
    for (Term& term : centred) {
      // A vector is correlated with each column of a matrix.
      if (lowering.shape(term).rank < std::max(a.rank, b.rank)) term.node = graph.column(term.node);
    }
    const Term joint =
        sum_of(graph, lowering.apply(item_function("*"), centred, arguments.call().position));
    return joint.with(graph.map("/", {joint.node, graph.map("sqrt", {graph.map("*", squares)})}));
  };
  std::vector<Term> centred;
  std::vector<NodeId> squares;
  std::optional<NodeId> out_of_range;
  for (const Term& term : terms) {
    const auto [deviation, square] = spread_of(graph, term);
    centred.push_back(deviation);
    squares.push_back(square);
    if (const std::optional<NodeId> own = squares_out_of_range(graph, term.node, square))
      out_of_range = out_of_range ? graph.map("or", {*out_of_range, *own}) : *own;
  }
  Term r = quotient(centred, squares);
  if (out_of_range) {
    for (std::size_t k = 0; k < centred.size(); ++k) {
      centred[k].node = graph.map("/", {centred[k].node, largest_size(graph, centred[k])});
      squares[k] = sum_of_squares(graph, centred[k]);
    }
    r.node = graph.rescue(*out_of_range, quotient(centred, squares).node, r.node);
  }
  return r.with(graph.map("clip", {r.node, graph.literal(-1), graph.literal(1)}));
}

Term covariance(Lowering& lowering, const Arguments& arguments) {
  Graph& graph = lowering.graph();
  const Term m = lowering.numbers(arguments["M"]);
  require_rank(lowering, m, 2, arguments);
  const Term centred = deviations(graph, m);
  const Term products =
      matrix_product(lowering, transposed(graph, centred), centred, arguments.call().position);
  return products.with(
      graph.map("/", {products.node, graph.map("-", {length_of(graph, m), graph.literal(1)})}));
}

Term column(Lowering& lowering, const Arguments& arguments) {
  const Term v = lowering.array(arguments["v"]);
  require_rank(lowering, v, 1, arguments);
  return v.with(lowering.graph().column(v.node));
}

Term transpose(Lowering& lowering, const Arguments& arguments) {
  const Term m = lowering.array(arguments["M"]);
  require_rank(lowering, m, 2, arguments);
  return transposed(lowering.graph(), m);
}

Term flatten(Lowering& lowering, const Arguments& arguments) {
  Graph& graph = lowering.graph();
  const Term m = lowering.array(arguments["M"]);
  const Shape shape = lowering.shape(m);
  if (shape.rank == 1) return m.with(m.node);
  Term flat{.node = graph.flatten(m.node), .vocabulary = m.vocabulary};
  if (m.is_selection()) {
    const NodeId yes = graph.literal({{}, {1}}, true);
    const NodeId rows = graph.column(m.axes[0].mask.value_or(yes));
    const NodeId both = graph.map("and", {rows, m.axes[1].mask.value_or(yes)});
    flat.axes[0].mask = graph.flatten(graph.broadcast(both, shape));
  }
  return flat;
}

Term log_probability(Lowering& lowering, const Arguments& arguments) {
  const Term x = lowering.array(arguments["x"]);
  if (!x.log_probability)
    fail(arguments["x"].position,
         "logprob takes the name of a discrete input whose cases can be counted");
  return {*x.log_probability};
}

Term unique(Lowering& lowering, const Arguments& arguments) {
  const Term v = lowering.constant(arguments["v"], "the argument of unique");
  require_rank(lowering, v, 1, arguments);
  const std::vector<double>& items = lowering.node(v).value->items;
  std::set<u64> seen;
  std::vector<double> firsts;
  auto labels = std::make_shared<std::vector<std::string>>();
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!seen.insert(std::isnan(items[i]) ? ~0UL : bits_of(items[i] + 0.0)).second) continue;
    firsts.push_back(static_cast<double>(i));
    if (v.is_text()) labels->push_back(lowering.texts().text(items[i]));
  }
  Term result = items_at(lowering.graph(), v, std::move(firsts));
  result.axes[0].labels = v.is_text() ? labels : nullptr;
  return result;
}

Term solve(Lowering& lowering, const Arguments& arguments) {
  const auto operand = [&](const std::string& name) {
    lowering.numbers(arguments[name]);
    return lowering.constant(arguments[name], "an argument of solve");
  };
  const Term a = operand("A");
  const Term b = operand("b");
  require_rank(lowering, a, 2, arguments);
  if (lowering.shape(b).rank == 0 || lowering.shape(a).rows != lowering.shape(b).rows ||
      lowering.shape(a).size() * lowering.shape(b).size() == 0) {
    fail(arguments.call().position, "solve needs as many rows in b as in A, but they are {} and {}",
         lowering.shape(b).described(), lowering.shape(a).described());
  }
  lowering.pair_axes(a, 0, b, 0, arguments.call().position);
  return {lowering.graph().data(least_squares(*lowering.node(a).value, *lowering.node(b).value)),
          {a.axes[1], b.axes[1]}};
}

}  // namespace

ArrayFunction array_function(const std::string& name, const std::string& parameters,
                             std::string summary,
                             std::function<Term(Lowering&, const Arguments&)> lower) {
  return {name, parameters, std::move(summary),
          [parameters, lower = std::move(lower)](Lowering& lowering, const Formula& call) {
            return lower(lowering, Arguments(call, parameters));
          }};
}

Term matrix_product(Lowering& lowering, const Term& a, const Term& b, const Position& position) {
  Graph& graph = lowering.graph();
  const Shape left = lowering.shape(a);
  const Shape right = lowering.shape(b);
  if (left.rank == 0 || right.rank == 0 ||
      (left.rank == 2 ? left.columns : left.rows) != right.rows) {
    fail(position, "the shapes do not fit a matrix product: {} and {}", left.described(),
         right.described());
  }
  NodeId first = a.node;
  const std::optional<NodeId> mask = lowering.pair_axes(a, left.rank - 1, b, 0, position).mask;
  if (mask) first = graph.map("where", {*mask, first, graph.literal(0)});
  Term result{graph.product(first, filled(graph, b, graph.literal(0)))};
  if (left.rank == 2) result.axes[0] = a.axes[0];
  if (right.rank == 2) result.axes[left.rank - 1] = b.axes[1];
  return result;
}

std::span<const ArrayFunction> array_functions() {
  static const std::vector<ArrayFunction> functions = [] {
    std::vector<ArrayFunction> all = first_axis_functions();
    all.insert(
        all.end(),
        {array_function("where", "condition, a, b", "a where the condition holds, else b.", choose),
         array_function("norm", "v", "The Euclidean length.", norm),
         array_function("normalize", "v", "v divided by its sum.", normalize),
         array_function("corr", "a, b", "Pearson's correlation of two vectors.", correlation),
         array_function("cov", "M", "The covariances of the columns.", covariance),
         array_function("column", "v", "A vector as a matrix of one column.", column),
         array_function("transpose", "M", "Rows as columns.", transpose),
         array_function("flatten", "M", "A matrix as a vector, row by row.", flatten),
         array_function("logprob", "x", "The log probability of a discrete input's value.",
                        log_probability),
         array_function("unique", "v", "The distinct items of data, as they first appear.", unique),
         array_function("solve", "A, b", "The x that best fits A @ x = b, for data.", solve)});
    std::ranges::move(manifest_functions(), std::back_inserter(all));
    return all;
  }();
  return functions;
}

}  // namespace tombola
