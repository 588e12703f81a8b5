#include "core/formula/subset_tables.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernel/subset_sums.hpp"

namespace tombola {

bool fits_subset_tables(i64 sums, i64 items) {
  // With many sums, what is taken from the mask must be worked out once, so its words must be few.
  return items <= (sums == 1 ? 4096 : 128) && sums * subset_table_size(items) <= (i64{1} << 19);
}

std::optional<SubsetProduct> as_subset_product(const Graph& graph, const Node& node) {
  if (node.op != Op::product || node.detail != 0 || node.shape.rank > 1) return std::nullopt;
  const bool data_first = graph[node.arguments[0]].constant();
  const NodeId data = node.arguments[data_first ? 0 : 1];
  const Node& other = graph[node.arguments[data_first ? 1 : 0]];
  const Node& members = other.is_map("number") ? graph[other.arguments[0]] : other;
  if (!graph[data].constant() || !graph.is_set_of_labels(members) ||
      !fits_subset_tables(node.shape.size(), members.shape.rows)) {
    return std::nullopt;
  }
  const auto finite = [](double x) { return std::isfinite(x); };
  if (!std::ranges::all_of(graph[data].value->items, finite)) return std::nullopt;
  return SubsetProduct{data, members.arguments[1], members.arguments[0]};
}

i64 subset_table_size(i64 items) {
  const i64 rows = items / 32 * subset_rows_per_word + (items % 32 + subset_bits - 1) / subset_bits;
  return rows * subset_row;
}

void fill_subset_table(std::span<const double> items, std::span<double> table) {
  const i64 n = std::ssize(items);
  // The last item has a mask's lowest bit.
  for (i64 bit = 0; bit < n; ++bit) {
    const i64 row = bit / 32 * subset_rows_per_word + bit % 32 / subset_bits;
    for (int value = 0; value < subset_row; ++value) {
      if ((value >> (bit % 32 % subset_bits)) % 2 != 0)
        table[row * subset_row + value] += items[n - 1 - bit];
    }
  }
}

}  // namespace tombola
