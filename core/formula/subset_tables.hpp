// Products of data with a set of shuffled labels, which kernels read from tables of partial sums.
#pragma once

#include "core/formula/graph.hpp"

namespace tombola {

/// Whether tables for so many sums, of so many items each, would stay in a cache.
bool fits_subset_tables(i64 sums, i64 items);

struct SubsetProduct {
  /// Finite; a vector, or a matrix with a row for each sum.
  NodeId data;
  NodeId labelling;
  /// A literal truth value for each label.
  NodeId set;
};

std::optional<SubsetProduct> as_subset_product(const Graph& graph, const Node& node);

/// How many numbers the table of one sum has.
i64 subset_table_size(i64 items);
/// Writes the table that core/kernel/subset_sums.hpp reads, over zeros.
void fill_subset_table(std::span<const double> items, std::span<double> table);

}  // namespace tombola
