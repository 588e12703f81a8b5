#include "core/ir/factorisations.hpp"

#include <algorithm>

#include "core/kernel/algebra.hpp"

namespace tombola {
namespace {

using HostMatrices = std::span<const algebra::Matrix<const double>>;

/// A function of the kernel's header, for operands of some shapes.
struct Routine {
  std::string name;
  void (*on_host)(HostMatrices operands, double* result, double* work);
  Shape result;
  i64 workspace;
};

Factored call_routine(Graph& graph, const Routine& routine, const std::vector<NodeId>& operands) {
  const i64 size = routine.result.size();
  const double steps = static_cast<double>(size + routine.workspace) *
                       static_cast<double>(graph[operands[0]].shape.columns + 8);
  if (size + routine.workspace > most_items)
    throw BadSize{graph[operands[0]].shape.described() + " is too large to factor"};
  Function function{.name = routine.name,
                    .spelling = "algebra::" + routine.name,
                    .cost = static_cast<int>(std::min(steps, 1e9)),
                    .header = "core/kernel/algebra.hpp",
                    .shape = {.takes = std::string(operands.size(), 'v'),
                              .result_sizes = {size, 0},
                              .workspace = routine.workspace}};
  function.evaluate_call = [routine, size](std::span<const SharedValue> values) {
    std::vector<algebra::Matrix<const double>> matrices;
    for (const SharedValue& x : values)
      matrices.push_back(algebra::matrix(x->items.data(), x->shape.rows, x->shape.columns));
    std::vector<double> result(size + 1);
    std::vector<double> work(routine.workspace);
    routine.on_host(matrices, result.data(), work.data());
    return result;
  };
  const NodeId all = graph.call(graph.own_once(std::move(function)), operands, 0);
  const NodeId items = graph.gather(all, size == 1 ? graph.literal(0) : graph.counting(size));
  return {graph.reshape(items, routine.result),
          graph.map(Fn::to_boolean, {graph.column_of(all, size)})};
}

}  // namespace

Factored solution(Graph& graph, NodeId a, NodeId b) {
  const Shape left = graph[a].shape;
  const Shape right = graph[b].shape;
  const auto on_host = [](HostMatrices x, double* result, double* work) {
    algebra::solve(x[0], x[1], result, work);
  };
  return call_routine(graph,
                      {"solve",
                       on_host,
                       {right.rank, left.columns, right.columns},
                       left.size() + right.size() + 2 * left.columns},
                      {a, b});
}

Factored determinant(Graph& graph, NodeId a) {
  const auto on_host = [](HostMatrices x, double* result, double* work) {
    algebra::det(x[0], result, work);
  };
  return call_routine(graph, {"det", on_host, {}, graph[a].shape.size()}, {a});
}

Factored cholesky_factor(Graph& graph, NodeId a) {
  const auto on_host = [](HostMatrices x, double* result, double* work) {
    algebra::cholesky(x[0], result, work);
  };
  return call_routine(graph, {"cholesky", on_host, graph[a].shape, 1}, {a});
}

}  // namespace tombola
