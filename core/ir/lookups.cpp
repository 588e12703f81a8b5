#include "core/ir/lookups.hpp"

#include <algorithm>

namespace tombola {
namespace {

bool is_search(const Node& node) {
  return node.op == Op::count_below || node.op == Op::count_at_most;
}

}  // namespace

std::optional<Lookup> Lookups::find(NodeId id) {
  if (const auto known = found_.find(id); known != found_.end()) return known->second;
  return found_[id] = (*graph_)[id].constant() ? std::nullopt : analyse((*graph_)[id]);
}

std::optional<Lookup> Lookups::analyse(const Node& node) {
  const Graph& graph = *graph_;
  if (node.op == Op::gather && graph[node.operands[0]].constant()) {
    const Shape table = graph[node.operands[0]].shape;
    const std::optional<Lookup> inner = find(node.operands[1]);
    if (!inner || inner->rank != 1) return Lookup{node.operands[1], table.rows, table.rank, 1, 0};
    return Lookup{inner->index, inner->rows, table.rank, inner->reads + 1, inner->cost};
  }
  const bool searches_data = is_search(node) && graph[node.operands[0]].constant();
  if (node.op != Op::map && !searches_data) return std::nullopt;

  std::optional<Lookup> result;
  int constants_rank = 0;
  for (const NodeId id : std::span(node.operands).subspan(searches_data ? 1 : 0)) {
    if (graph[id].constant()) {
      constants_rank = std::max(constants_rank, graph[id].shape.rank);
      continue;
    }
    const std::optional<Lookup> own = find(id);
    if (!own || graph[id].shape != node.shape) return std::nullopt;
    if (!result)
      result = {own->index, own->rows, own->rank, 0, searches_data ? 40 : node.function->cost};
    if (own->index != result->index || own->rows != result->rows) return std::nullopt;
    // Shared operands are counted again for each use, so the counts are capped.
    result->reads = std::min(result->reads + own->reads, 1 << 20);
    result->cost = std::min(result->cost + own->cost, 1 << 20);
  }
  // A constant may differ along a table's columns, but not from one index to the next.
  const bool fits = result && constants_rank < result->rank &&
                    (!searches_data || result->rank == graph[node.operands[0]].shape.rank);
  return fits ? result : std::nullopt;
}

NodeId Lookups::table(NodeId id) {
  if (const auto known = tables_.find(id); known != tables_.end()) return known->second;
  Graph& graph = *graph_;
  const Node& node = graph[id];
  if (node.constant()) return id;
  if (node.op == Op::gather) {
    const bool is_direct = node.operands[1] == find(id)->index;
    return tables_[id] = is_direct ? node.operands[0]
                                   : graph.gather(node.operands[0], table(node.operands[1]));
  }
  std::vector<NodeId> tables;
  for (const NodeId operand : node.operands) tables.push_back(table(operand));
  return tables_[id] = is_search(node)
                           ? graph.search(tables[0], tables[1], node.op == Op::count_below)
                           : graph.map(*node.function, std::move(tables));
}

std::optional<NodeId> Lookups::unordered(NodeId id) {
  const std::optional<Lookup> lookup = find(id);
  const NodeId index = lookup ? lookup->index : id;
  const Node& drawn = (*graph_)[index];
  if (drawn.op != Op::arrangement || drawn.shape.rank != 1 || drawn.shape.rows > most_items)
    return std::nullopt;
  const Arrangement& arrangement = graph_->arrangement_of(index);
  const std::optional<NodeId> items = arrangement.setup.fast.is_permutation
                                          ? graph_->counting(drawn.shape.rows)
                                          : arrangement.sorted_labels;
  return items && lookup ? graph_->gather(table(id), *items) : items;
}

NodeId selected_count(Graph& graph, NodeId mask) {
  Lookups lookups(graph);
  const std::optional<Lookup> lookup = lookups.find(mask);
  const bool is_of_labels = lookup && is_labelling(graph, lookup->index);
  return graph.sum(is_of_labels ? lookups.unordered(mask).value_or(mask) : mask);
}

bool is_labelling(const Graph& graph, NodeId id) {
  return graph[id].op == Op::arrangement &&
         graph.arrangement_of(id).setup.fast.cells == FastPath::Cells::label_masks;
}

bool is_set_of_labels(const Graph& graph, const Node& node) {
  if (node.op != Op::gather || !is_labelling(graph, node.operands[1])) return false;
  const Node& set = graph[node.operands[0]];
  return set.literal && set.is_boolean() && set.shape.rank == 1 && !set.range.may_be_nan;
}

const Value* data_behind(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.constant()) return node.value.get();
  const bool rearranges = node.op == Op::gather || node.op == Op::transpose ||
                          node.op == Op::reshape || node.is(Fn::narrow);
  return rearranges ? data_behind(graph, node.operands[0]) : nullptr;
}

}  // namespace tombola
