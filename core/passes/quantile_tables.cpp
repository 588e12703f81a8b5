// An inverse CDF becomes a table that all lanes can read at once, laid out as
// core/kernel/quantile_tables.hpp says. The exact function remains for the far tails, and for any
// piece that fails its check.
#include "core/kernel/quantile_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>

#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

using namespace tombola::quantile_tables;

/// The end of a piece that is nearer to 1/2. The next piece starts at its other end.
double start_of(int piece, int bits) {
  return from_bits(bits_of(0.5) - (static_cast<u64>(piece) << (52 - bits)));
}

/// Chebyshev's extrema, from `first` to `last`.
template <int Terms> std::array<double, Terms> fitting_places(double first, double last) {
  std::array<double, Terms> places{};
  for (int j = 0; j < Terms; ++j)
    places[j] = std::lerp(first, last, (1 - std::cos(std::numbers::pi * j / (Terms - 1))) / 2);
  return places;
}

/// Turns values into the coefficients of the polynomial through them (Bjorck and Pereyra 1970).
void fit(std::span<const double> places, std::span<double> c) {
  const auto terms = static_cast<int>(c.size());
  for (int k = 1; k < terms; ++k) {
    for (int j = terms - 1; j >= k; --j) c[j] = (c[j] - c[j - 1]) / (places[j] - places[j - k]);
  }
  for (int k = terms - 2; k >= 0; --k) {
    for (int j = k; j < terms - 1; ++j) c[j] -= places[k] * c[j + 1];
  }
}

/// `exact`, spelt as a call that reads the table. It keeps the exact function's meaning on the host.
Function reading(Function exact, std::string spelling, Value table, int cost) {
  exact.id = Fn::other;
  exact.name += " by table";
  exact.spelling = std::move(spelling);
  exact.table = std::make_shared<const Value>(std::move(table));
  exact.cost = cost;
  exact.traits = (exact.traits & ~Function::by_lane) | Function::always_double;
  exact.draw.reset();
  return exact;
}

const Function& tabled_norminv() {
  static const Function function = [] {
    const int pieces = octaves << normal_bits;
    Value table{Shape::matrix(pieces + 1, normal_terms), {}};
    for (int k = 0; k < pieces; ++k) {
      const std::array places =
          fitting_places<normal_terms>(start_of(k, normal_bits), start_of(k + 1, normal_bits));
      std::array c = places;
      for (double& p : c) p = p == 0.5 ? std::sqrt(2 * std::numbers::pi) : norminv(p) / (p - 0.5);
      fit(places, c);
      table.items.insert(table.items.end(), c.begin(), c.end());
    }
    table.items.resize(table.shape.size(), NAN);
    return reading(item_function(Fn::norminv), "quantile_tables::normal({1}, {0})", table, 16);
  }();
  return function;
}

/// A distribution with its arguments, which may be vectors.
class Exact {
 public:
  Exact(Graph& graph, const Node& node) : graph_(&graph), node_(&node) {
    for (const NodeId id : arguments()) shape = broadcast_shape(shape, graph[id].shape).value();
  }

  std::span<const NodeId> arguments() const { return std::span(node_->operands).subspan(1); }
  const Draw& draw() const { return *node_->function->draw; }

  /// A row for each x, and a column for each item of the arguments.
  const std::vector<double>& operator()(const Function* function, std::vector<double> x) const {
    // As a literal, the same question is the same node, so it is answered once for all kernels.
    const Shape column = Shape::matrix(std::ssize(x), 1);
    std::vector operands{graph_->literal({column, std::move(x)})};
    for (const NodeId id : arguments())
      operands.push_back(graph_->flatten(graph_->broadcast(id, shape)));
    return (*graph_)[graph_->map(*function, std::move(operands))].value->items;
  }

  /// The end of a call that takes the exact function and then its operands.
  std::string spelt() const {
    std::string text = fmt::format("[](auto... x) {{{{ return {}(x...); }}}}", draw().symbol);
    for (std::size_t k = 0; k < node_->operands.size(); ++k) text += fmt::format(", {{{}}}", k);
    return text;
  }

  Shape shape;

 private:
  Graph* graph_;
  const Node* node_;
};

using Piece = std::array<double, smooth_terms>;

/// A fit is furthest out at its middle.
bool fits(const Piece& c, double width, double middle, double rise) {
  double found = 0;
  for (int j = smooth_terms - 1; j >= 0; --j) found = found * width / 2 + c[j];
  const double size = std::fabs(middle);
  return std::fabs(found - middle) <= std::min(2e-12 * size, 1e-14 * size + 1e-10 * rise);
}

Value smooth_table(const Exact& exact) {
  constexpr int pieces = octaves << smooth_bits;
  std::vector<double> tails;
  for (int k = 0; k < pieces; ++k) {
    const Piece places =
        fitting_places<smooth_terms>(start_of(k, smooth_bits), start_of(k + 1, smooth_bits));
    tails.insert(tails.end(), places.begin(), places.end());
    tails.push_back((places.front() + places.back()) / 2);
  }
  std::array sides{&exact(exact.draw().upper_quantile, tails),
                   &exact(exact.draw().quantile, tails)};
  if (exact.draw().upper) std::swap(sides[0], sides[1]);

  const i64 items = exact.shape.size();
  Value table{Shape::matrix(items * 2 * (pieces + 1), smooth_terms), {}};
  for (i64 item = 0; item < items; ++item) {
    for (std::size_t start = 0; start < tails.size(); start += smooth_terms + 1) {
      for (const std::vector<double>* const side : sides) {
        const auto value = [&](std::size_t j) { return (*side)[(start + j) * items + item]; };
        Piece places{};
        Piece c{};
        for (std::size_t j = 0; j < smooth_terms; ++j) {
          places[j] = tails[start] - tails[start + j];
          c[j] = value(j);
        }
        const double rise = std::fabs(c.back() - c.front());
        fit(places, c);
        // Where rounding is all that moves a value, a polynomial could stray past the support's end.
        const bool is_level = rise < 0x1p-44 * std::fabs(c[0]);
        if (is_level || !fits(c, places.back(), value(smooth_terms), rise)) c.fill(NAN);
        table.items.insert(table.items.end(), c.begin(), c.end());
      }
    }
    table.items.insert(table.items.end(), std::size_t{2} * smooth_terms, NAN);
  }
  return table;
}

NodeId smooth_quantile(Graph& graph, const Node& node, const Exact& exact) {
  Value table = smooth_table(exact);
  const i64 rows_each = table.shape.rows / exact.shape.size();
  Value firsts{exact.shape, {}};
  for (i64 item = 0; item < exact.shape.size(); ++item)
    firsts.items.push_back(static_cast<double>(rows_each * item));
  std::vector<NodeId> operands = node.operands;
  operands.push_back(graph.literal(std::move(firsts)));
  const std::string spelling = fmt::format("quantile_tables::smooth({{{}}}, {{{}}}, {})",
                                           operands.size(), operands.size() - 1, exact.spelt());
  return graph.map(graph.own(reading(*node.function, spelling, std::move(table), 30)), operands);
}

/// Pieces that hold more than one step are NaN. Returns their total probability too.
std::pair<Value, double> stepped_table(const std::vector<double>& steps, double least, int bits) {
  const int pieces = octaves << bits;
  Value table{Shape::matrix(i64{2} * (pieces + 1), 2), {}};
  double missing = 0;
  for (int k = 0; k < pieces; ++k) {
    const double inner = start_of(k, bits);
    const double outer = start_of(k + 1, bits);
    for (const auto& [low, high] : {std::pair(1 - inner, 1 - outer), std::pair(outer, inner)}) {
      const auto step = std::ranges::lower_bound(steps, low);
      const bool is_simple = std::ranges::lower_bound(steps, high) - step <= 1;
      const double count = least + static_cast<double>(step - steps.begin());
      table.items.insert(table.items.end(),
                         {is_simple ? count : NAN, step == steps.end() ? 1 : *step});
      missing += is_simple ? 0 : inner - outer;
    }
  }
  table.items.resize(table.shape.size(), NAN);
  return {std::move(table), missing};
}

std::optional<NodeId> stepped_quantile(Graph& graph, const Node& node, const Exact& exact) {
  constexpr double most_steps = 4096;
  const double tail = start_of(octaves + 1, 0);
  const std::vector<double>& ends = exact(exact.draw().quantile, {tail, 1 - tail});
  if (exact.shape.size() > 1 || !(ends[1] - ends[0] < most_steps)) return std::nullopt;
  std::vector<double> counts(std::lround(ends[1] - ends[0]) + 1);
  std::iota(counts.begin(), counts.end(), ends[0]);
  // Rounding must not push a u that is exactly at a step on to the next value.
  std::vector<double> steps = exact(exact.draw().cdf, std::move(counts));
  double highest = 0;
  for (double& step : steps)
    step = highest = std::max(highest, step * (1 + 1e-14) + 1e-12 * std::min(step, 1 - step));
  // Few sizes, so that a sweep seldom needs another kernel.
  for (const int bits : {4, 6, 9}) {
    auto [table, missing] = stepped_table(steps, ends[0], bits);
    if (missing > 1e-4) continue;
    const std::string spelling = fmt::format("quantile_tables::stepped<{}>({{{}}}, {})", bits,
                                             node.operands.size(), exact.spelt());
    return graph.map(graph.own(reading(*node.function, spelling, std::move(table), 14)),
                     node.operands);
  }
  return std::nullopt;
}

}  // namespace

Roots quantile_tables(Graph& graph, const Roots& roots) {
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    // Where users call norminv or icdf themselves, they get every digit.
    if (node.is(Fn::norminv) && graph[node.operands[0]].op == Op::coordinates)
      return graph.map(tabled_norminv(), node.operands);
    if (node.op != Op::map || !node.function->draw) return std::nullopt;
    const Exact exact(graph, node);
    const auto is_constant = [&](NodeId one) { return graph[one].constant(); };
    if (!std::ranges::all_of(exact.arguments(), is_constant)) return std::nullopt;
    return exact.draw().discrete ? stepped_quantile(graph, node, exact)
                                 : smooth_quantile(graph, node, exact);
  });
}

}  // namespace tombola::passes
