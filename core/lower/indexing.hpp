// Indexing and selecting along the first axis.
#pragma once

#include "core/lower/lowering.hpp"

namespace tombola {

/// How many items or rows a term has; a selection's count may differ by sample.
NodeId length_of(Graph& graph, const Term& x);

/// The term's node with `filler` in the rows that are not selected.
NodeId filled(Graph& graph, const Term& x, NodeId filler);

/// The same selection with its items moved to the front, so that positions mean what users think.
Term compacted(Graph& graph, const Term& x);

/// A mask of the first `count` of `n` places.
NodeId leading(Graph& graph, i64 n, NodeId count);

Term transposed(Graph& graph, const Term& x);

/// The items or rows at positions that are in range and known before the run.
Term items_at(Graph& graph, const Term& x, std::vector<double> positions);

/// The same for two items if they are one label, as 0 and -0 are, and all NaNs.
u64 label_key(double item);
/// Some items of the kind that `source` has, written as labels.
Labels as_labels(const Lowering& lowering, const Term& source, const std::vector<double>& items);

}  // namespace tombola
