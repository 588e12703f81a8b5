// Which nodes are constant tables read at a random index, as y[p], exp(y[p]) and g == "a" all are.
#pragma once

#include <map>

#include "core/ir/graph.hpp"

namespace tombola {

/// A node whose value is table[index], for a constant table that can be computed on the host.
struct Lookup {
  NodeId index;
  /// The table's rows and rank.
  i64 rows;
  int rank;
  /// For each item as the node is written: the tables read, and the cost of the arithmetic.
  int reads;
  int cost;
};

class Lookups {
 public:
  explicit Lookups(Graph& graph) : graph_(&graph) {}

  std::optional<Lookup> find(NodeId id);
  /// Of a node that `find` has found.
  NodeId table(NodeId id);
  /// If the node holds the same items or rows in every sample, in an order that is drawn, then
  /// those as a constant.
  std::optional<NodeId> unordered(NodeId id);

 private:
  std::optional<Lookup> analyse(const Node& node);

  Graph* graph_;
  std::map<NodeId, std::optional<Lookup>> found_;
  std::map<NodeId, NodeId> tables_;
};

/// How many items a mask selects. It is a constant if a shuffle of labels keeps it fixed.
NodeId selected_count(Graph& graph, NodeId mask);

/// Whether it is a shuffle of a few labels, or signs, which kernels hold as bit masks.
bool is_labelling(const Graph& graph, NodeId id);
/// Whether it says which items of a labelling have one of a literal set of labels.
bool is_set_of_labels(const Graph& graph, const Node& node);

/// The data that all of the node's items are taken from; null if there are none.
const Value* data_behind(const Graph& graph, NodeId id);

}  // namespace tombola
