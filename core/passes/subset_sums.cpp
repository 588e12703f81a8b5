// A product of data with a set of shuffled labels is read three items at a time, from tables of the
// 8 partial sums of each three.
#include "core/ir/lookups.hpp"
#include "core/kernel/subset_rows.hpp"
#include "core/passes/passes.hpp"

namespace tombola::passes {
namespace {

i64 subset_table_size(i64 items) { return (subset_place(items - 1).row + 1) * subset_row; }

/// A table for each row of the data, as core/kernel/subset_sums.hpp reads it.
Value partial_sums(const Value& data, i64 n) {
  const i64 sums = data.shape.size() / n;
  const i64 size = subset_table_size(n);
  Value tables{Shape::matrix(sums, size), std::vector<double>(sums * size)};
  for (i64 k = 0; k < sums; ++k) {
    // The last item has a mask's lowest bit.
    for (i64 bit = 0; bit < n; ++bit) {
      const auto [row, own] = subset_place(bit);
      for (int entry = 0; entry < subset_row; ++entry) {
        if ((entry & own) != 0)
          tables.items[k * size + row * subset_row + entry] += data.items[k * n + n - 1 - bit];
      }
    }
  }
  return tables;
}

/// If the node is 1 for some labels of a labelling and 0 for the others, that set.
std::optional<NodeId> set_behind(Graph& graph, const Node& node) {
  if (node.op != Op::gather || !is_labelling(graph, node.operands[1])) return std::nullopt;
  const Node& set = graph[node.operands[0]];
  if (!set.constant() || set.shape.rank != 1 || !set.indexes(2)) return std::nullopt;
  return graph.literal(*set.value, true);
}

}  // namespace

bool fits_subset_tables(i64 sums, i64 items) {
  // With many sums, what is taken from the mask must be worked out once, so its words must be few.
  return items <= (sums == 1 ? 4096 : 128) && sums * subset_table_size(items) <= (i64{1} << 19);
}

Roots subset_sums(Graph& graph, const Roots& roots) {
  std::map<NodeId, NodeId> tables;
  return rewrite(graph, roots, [&](NodeId /*original*/, NodeId id) -> std::optional<NodeId> {
    const Node& node = graph[id];
    if (node.op != Op::product || node.shape.rank > 1) return std::nullopt;
    const bool data_first = graph[node.operands[0]].constant();
    const NodeId data = node.operands[data_first ? 0 : 1];
    const Node& other = graph[node.operands[data_first ? 1 : 0]];
    const Node& members = other.is(Fn::to_number) ? graph[other.operands[0]] : other;
    const std::optional<NodeId> set = set_behind(graph, members);
    const bool is_by_rows = data_first || graph[data].shape.rank == 1;
    if (!graph[data].constant() || !graph[data].range.is_finite() || !is_by_rows || !set ||
        !fits_subset_tables(node.shape.size(), members.shape.rows)) {
      return std::nullopt;
    }
    if (!tables.contains(data))
      tables[data] = graph.data(partial_sums(*graph[data].value, members.shape.rows));
    return graph.operation(Op::subset_sum, {tables[data], members.operands[1], *set}, node.shape);
  });
}

}  // namespace tombola::passes
