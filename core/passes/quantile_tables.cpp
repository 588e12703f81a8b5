// An inverse CDF that takes iteration, such as gamma's, becomes a table that all lanes can read at
// once, if its arguments are single numbers of data. Iteration remains for the far tails, and for
// any piece of the table that fails its check.
#include <algorithm>
#include <array>
#include <numbers>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

/// A distribution with its arguments.
struct Exact {
  Graph* graph;
  const Draw* draw;
  std::vector<NodeId> operands;

  NodeId operator()(const Function* function, NodeId x) const {
    std::vector<NodeId> own = operands;
    own[0] = x;
    return graph->map(*function, std::move(own));
  }
};

// A smooth quantile is nearly linear in z = norminv(u). Each piece of z has a polynomial that
// starts from the end nearer to 0, so a median of 0 keeps its relative accuracy.
constexpr int pieces_per_unit = 32;
constexpr int pieces_each_side = 6 * pieces_per_unit;
constexpr int piece_terms = 8;
using Piece = std::array<double, piece_terms>;

/// Chebyshev's extrema on 0 to 1.
Piece fitting_places() {
  Piece places{};
  for (int j = 0; j < piece_terms; ++j)
    places[j] = (1 - std::cos(std::numbers::pi * j / (piece_terms - 1))) / 2;
  return places;
}

/// The coefficients of the polynomial through the values (Bjorck and Pereyra 1970).
Piece fitted(const Piece& places, const double* values) {
  Piece c{};
  std::copy_n(values, piece_terms, c.begin());
  for (int k = 1; k < piece_terms; ++k) {
    for (int j = piece_terms - 1; j >= k; --j)
      c[j] = (c[j] - c[j - 1]) / (places[j] - places[j - k]);
  }
  for (int k = piece_terms - 2; k >= 0; --k) {
    for (int j = k; j < piece_terms - 1; ++j) c[j] -= places[k] * c[j + 1];
  }
  return c;
}

/// `values` ends with the one at the middle, which is where a fit is furthest out.
bool fits(const Piece& c, const double* values) {
  double middle = 0;
  for (int j = piece_terms - 1; j >= 0; --j) middle = middle / 2 + c[j];
  const double size = std::fabs(values[piece_terms]);
  const double rise = std::fabs(values[piece_terms - 1] - values[0]);
  return std::fabs(middle - values[piece_terms]) <=
         std::min(2e-12 * size, 1e-14 * size + 1e-10 * rise);
}

/// Row 1 + 2k has piece k above the median and the next has piece k below it. Others hold NaN.
Value piece_table(Graph& graph, const Exact& exact) {
  const Piece places = fitting_places();
  std::vector<double> tails;
  for (int k = 0; k < pieces_each_side; ++k) {
    for (int j = 0; j <= piece_terms; ++j) {
      const double z = (k + (j < piece_terms ? places[j] : 0.5)) / pieces_per_unit;
      tails.push_back(std::erfc(z / std::numbers::sqrt2) / 2);
    }
  }
  const NodeId at = graph.data({Shape::vector(std::ssize(tails)), tails});
  const std::array sides{exact(exact.draw->upper_quantile, at), exact(exact.draw->quantile, at)};
  Value table{Shape::matrix(1 + 2 * pieces_each_side, piece_terms),
              std::vector<double>(piece_terms, NAN)};
  for (std::size_t start = 0; start < tails.size(); start += piece_terms + 1) {
    for (const NodeId side : sides) {
      const double* const values = &graph[side].value->items[start];
      Piece c = fitted(places, values);
      if (!fits(c, values)) c.fill(NAN);
      table.items.insert(table.items.end(), c.begin(), c.end());
    }
  }
  return table;
}

NodeId smooth_quantile(Graph& graph, const Exact& exact, NodeId u) {
  const bool upper = exact.draw->upper;
  const NodeId slow = exact(upper ? exact.draw->upper_quantile : exact.draw->quantile, u);
  const Shape shape = graph[u].shape;
  if (shape.size() > most_items / piece_terms) return slow;
  const auto number = [&](double x) { return graph.literal(x); };
  const NodeId z = graph.map(Fn::norminv, {shape.rank == 2 ? graph.flatten(u) : u});
  const NodeId along = graph.map(Fn::multiply, {graph.map(Fn::abs, {z}), number(pieces_per_unit)});
  const NodeId piece = graph.map(Fn::floor, {along});
  const NodeId below =
      upper ? graph.map(Fn::less, {number(0), z}) : graph.map(Fn::less, {z, number(0)});
  const NodeId row = graph.map(Fn::add, {graph.map(Fn::add, {piece, piece}),
                                         graph.map(Fn::where, {below, number(2), number(1)})});
  const NodeId table = graph.data(piece_table(graph, exact));
  const NodeId rows = graph.gather(
      table,
      graph.map(Fn::safe_index, {row, number(static_cast<double>(graph[table].shape.rows))}));

  const NodeId t = graph.map(Fn::subtract, {along, piece});
  NodeId x = graph.column_of(rows, piece_terms - 1);
  for (int j = piece_terms - 2; j >= 0; --j)
    x = graph.map(Fn::add, {graph.map(Fn::multiply, {x, t}), graph.column_of(rows, j)});
  const auto end = [&](double share) {
    return graph.as_data(exact(exact.draw->quantile, number(share)));
  };
  x = graph.reshape(graph.map(Fn::clip, {x, end(0), end(1)}), shape);
  return graph.branch(graph.map(Fn::is_nan, {x}), slow, x);
}

NodeId stepped_quantile(Graph& graph, const Exact& exact, NodeId u) {
  constexpr double tail = 0x1p-20;
  const NodeId slow = exact(exact.draw->quantile, u);
  const NodeId least = graph.as_data(exact(exact.draw->quantile, graph.literal(tail)));
  const NodeId greatest = exact(exact.draw->quantile, graph.literal(1 - tail));
  const double span = graph[greatest].value->items[0] - graph[least].value->items[0];
  // Few sizes, so that a sweep seldom needs another kernel.
  const i64 size = span < 256 ? 256 : 4096;
  if (!(span < static_cast<double>(size))) return slow;
  // Rounding must not push a u that is exactly at a step on to the next value.
  std::vector<double> steps =
      graph[exact(exact.draw->cdf, graph.map(Fn::add, {least, graph.counting(size)}))].value->items;
  double highest = 0;
  for (double& step : steps)
    step = highest = std::max(highest, step * (1 + 1e-14) + 1e-12 * std::min(step, 1 - step));
  const NodeId flat = graph[u].shape.rank == 2 ? graph.flatten(u) : u;
  const NodeId passed =
      graph.search(graph.data({Shape::vector(size), std::move(steps)}), flat, true);
  const NodeId outside =
      graph.map(Fn::logical_or, {graph.map(Fn::less, {u, graph.literal(tail)}),
                                 graph.map(Fn::less, {graph.literal(1 - tail), u})});
  return graph.branch(outside, slow,
                      graph.reshape(graph.map(Fn::add, {least, passed}), graph[u].shape));
}

}  // namespace

Roots quantile_tables(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    if (node.op != Op::map || !node.function->draw) return std::nullopt;
    const auto is_number = [&](NodeId one) {
      return graph[one].constant() && graph[one].shape.rank == 0;
    };
    if (!std::all_of(node.operands.begin() + 1, node.operands.end(), is_number))
      return std::nullopt;
    const Exact exact{&graph, &*node.function->draw, node.operands};
    return (exact.draw->discrete ? stepped_quantile : smooth_quantile)(graph, exact,
                                                                       node.operands[0]);
  });
}

}  // namespace tombola::passes
