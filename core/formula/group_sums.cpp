#include "core/formula/group_sums.hpp"

#include <algorithm>
#include <cmath>

#include "core/formula/indexing.hpp"
#include "core/formula/subset_tables.hpp"

namespace tombola {
namespace {

/// The mask's labelling, and a truth value for each of its labels.
std::optional<std::pair<NodeId, std::vector<double>>> labels_of(const Graph& graph, NodeId mask) {
  const Node& node = graph[mask];
  if (!graph.is_set_of_labels(node)) return std::nullopt;
  return std::pair(node.arguments[1], graph[node.arguments[0]].value->items);
}

/// Whether no item lies so far out that its rounding error in a total would swamp the others.
bool is_well_scaled(const Value& centred) {
  std::vector<double> sizes;
  for (i64 j = 0; j < centred.shape.columns; ++j) {
    sizes.clear();
    for (i64 i = 0; i < centred.shape.rows; ++i) {
      const double size = std::fabs(centred.items[i * centred.shape.columns + j]);
      if (!(size < 1e150) || (size > 0 && size < 1e-130)) return false;
      if (size > 0) sizes.push_back(size);
    }
    std::ranges::sort(sizes);
    if (!sizes.empty() && sizes.back() > 0x1p16 * sizes[(sizes.size() - 1) / 2]) return false;
  }
  return true;
}

NodeId sum_of_label(Graph& graph, NodeId data, NodeId labelling, i64 label) {
  const i64 labels = graph[labelling].bound;
  if (label == labels - 1) {
    NodeId rest = graph.sum(data);
    for (i64 other = 0; other < label; ++other) {
      rest = graph.map("-", {rest, sum_of_label(graph, data, labelling, other)});
    }
    return rest;
  }
  Value set{Shape::vector(labels), std::vector<double>(labels)};
  set.items[label] = 1;
  const NodeId member = graph.gather(graph.literal(std::move(set), true), labelling);
  // A product is read from tables; or else, with many columns, the mask is turned into numbers once.
  if (graph[data].shape.rank == 2 || fits_subset_tables(1, graph[data].shape.rows))
    return graph.product(graph.map("number", {member}), data);
  return graph.sum(graph.map("where", {member, data, graph.literal(0)}));
}

}  // namespace

std::optional<NodeId> fixed_count(Graph& graph, NodeId mask) {
  const auto labels = labels_of(graph, mask);
  if (!labels || graph.label_counts[labels->first].empty()) return std::nullopt;
  double size = 0;
  for (std::size_t k = 0; k < labels->second.size(); ++k) {
    size += labels->second[k] * graph.label_counts[labels->first][k];
  }
  const auto [found, added] = graph.group_sizes.emplace(mask, 0);
  if (added) found->second = graph.data({{}, {size}});
  return found->second;
}

void offer_shortcut(Graph& graph, const Term& x, GroupStatistic statistic, NodeId plain) {
  const std::optional<NodeId>& mask = x.axes[0].mask;
  const auto labels = mask && graph[x.node].constant() ? labels_of(graph, *mask) : std::nullopt;
  if (!labels || graph.shortcuts.contains(plain)) return;
  const Graph::Widened widened(graph);
  const i64 middle = graph[x.node].shape.rows / 2;
  const NodeId centre =
      graph.gather(graph.sort(x.node), graph.literal(static_cast<double>(middle)));
  const NodeId centred = graph.map("-", {x.node, centre});
  if (!is_well_scaled(*graph[centred].value)) return;

  const auto group_sum = [&](NodeId data) {
    std::optional<NodeId> total;
    for (std::size_t k = 0; k < labels->second.size(); ++k) {
      if (labels->second[k] == 0) continue;
      const NodeId part = sum_of_label(graph, data, labels->first, static_cast<i64>(k));
      total = total ? graph.map("+", {*total, part}) : part;
    }
    return total ? *total : graph.broadcast(graph.literal(0), graph[plain].shape);
  };
  const NodeId count = length_of(graph, x);
  const NodeId sum = group_sum(centred);
  // An empty group's sum, found by subtraction, may be rounding and not 0. It has no mean.
  const NodeId share =
      graph.map("where", {graph.map("<", {graph.literal(0), count}),
                          graph.map("/", {graph.literal(1), count}), graph.literal(NAN)});
  const NodeId offset = graph.map("*", {sum, share});
  NodeId fast = graph.map("+", {centre, offset});
  if (statistic == GroupStatistic::sum)
    fast = graph.map("+", {graph.map("*", {count, centre}), sum});
  if (statistic == GroupStatistic::squared_deviations) {
    const NodeId squares = graph.map("*", {centred, centred});
    fast = graph.map("-", {group_sum(squares), graph.map("*", {sum, offset})});
    // Where nearly everything has cancelled, go back to the two passes.
    const NodeId least = graph.map("*", {graph.sum(squares), graph.literal(0x1p-16)});
    fast = graph.rescue(graph.map("<", {fast, least}), plain, fast);
  }
  graph.shortcuts[plain] = fast;
}

}  // namespace tombola
