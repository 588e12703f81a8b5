// Sums, means and variances of data within groups whose labels are shuffled. Sums of the centred
// data and of their squares give them all in one pass, and the last group comes from the totals.
#include <algorithm>

#include "core/ir/lookups.hpp"
#include "core/passes/passes.hpp"
#include "core/passes/tolerance.hpp"

namespace tombola::passes {
namespace {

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
  const i64 labels = graph.arrangement_of(labelling).setup.fast.bound;
  if (label == labels - 1) {
    NodeId rest = graph.sum(data);
    for (i64 other = 0; other < label; ++other) {
      rest = graph.map(Fn::subtract, {rest, sum_of_label(graph, data, labelling, other)});
    }
    return rest;
  }
  Value set{Shape::vector(labels), std::vector<double>(labels)};
  set.items[label] = 1;
  const NodeId member = graph.gather(graph.literal(std::move(set), true), labelling);
  // A product is read from tables; or else, with many columns, the mask is turned into numbers once.
  if (graph[data].shape.rank == 2 || fits_subset_tables(1, graph[data].shape.rows))
    return graph.product(graph.map(Fn::to_number, {member}), data);
  return graph.sum(data, member);
}

NodeId sum_of_group(Graph& graph, NodeId data, const Node& mask) {
  const std::vector<double>& set = graph[mask.operands[0]].value->items;
  std::optional<NodeId> total;
  for (i64 label = 0; label < graph.arrangement_of(mask.operands[1]).setup.fast.bound; ++label) {
    if (set[label] == 0) continue;
    const NodeId part = sum_of_label(graph, data, mask.operands[1], label);
    total = total ? graph.map(Fn::add, {*total, part}) : part;
  }
  return total ? *total : graph.broadcast(graph.literal(0), graph[data].shape.row());
}

std::optional<NodeId> from_centred_sums(Graph& graph, NodeId id) {
  const Graph::DoublePrecision in_double(graph);
  const Node& node = graph[id];
  const NodeId data = node.operands[0];
  const NodeId mask = *node.mask();
  const i64 middle = graph[data].shape.rows / 2;
  const NodeId centre = graph.gather(graph.sort(data), graph.literal(static_cast<double>(middle)));
  const NodeId centred = graph.map(Fn::subtract, {data, centre});
  if (!is_well_scaled(*graph[centred].value)) return std::nullopt;

  const NodeId count = selected_count(graph, mask);
  const NodeId sum = sum_of_group(graph, centred, graph[mask]);
  if (node.is(Reduction::sum))
    return graph.map(Fn::add, {graph.map(Fn::multiply, {count, centre}), sum});
  // An empty group's sum, found by subtraction, may be rounding and not 0. It has no mean.
  const NodeId share =
      graph.map(Fn::where, {graph.map(Fn::less, {graph.literal(0), count}),
                            graph.map(Fn::divide, {graph.literal(1), count}), graph.literal(NAN)});
  const NodeId offset = graph.map(Fn::multiply, {sum, share});
  if (node.op == Op::mean) return graph.map(Fn::add, {centre, offset});
  const NodeId squares = graph.map(Fn::multiply, {centred, centred});
  const NodeId fast = graph.map(Fn::subtract, {sum_of_group(graph, squares, graph[mask]),
                                               graph.map(Fn::multiply, {sum, offset})});
  // Where nearly everything has cancelled, go back to the group's own items.
  const NodeId least = graph.map(Fn::multiply, {graph.sum(squares), graph.literal(0x1p-16)});
  return graph.branch(graph.map(Fn::less, {fast, least}), id, fast);
}

}  // namespace

Roots group_sums(Graph& graph, const Roots& roots) {
  const std::map<NodeId, Tolerance> tolerance = tolerances(graph, roots);
  return rewrite(graph, roots, [&](NodeId original, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    const bool is_spread = node.is(Reduction::squared_deviations);
    if (!(is_spread || node.is(Reduction::sum) || node.op == Op::mean) || !node.mask() ||
        !graph[node.operands[0]].constant() || !is_set_of_labels(graph, graph[*node.mask()])) {
      return std::nullopt;
    }
    // Only the spread, which has a branch for when it cancels, keeps a small relative error.
    const Tolerance needed = is_spread ? Tolerance::relative : Tolerance::any;
    return tolerance.at(original) >= needed ? from_centred_sums(graph, id) : std::nullopt;
  });
}

}  // namespace tombola::passes
