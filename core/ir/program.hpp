// All that one kernel is to compute: sinks in a graph, and where its samples come from.
#pragma once

#include "core/accumulate/accumulator.hpp"
#include "core/ir/graph.hpp"

namespace tombola {

/// An accumulator, and what it is given for each item of each sample.
struct Sink {
  Accumulator accumulator;
  /// The condition and the arguments broadcast to this.
  Shape items;
  NodeId condition = -1;
  std::vector<NodeId> arguments;
  /// The logarithm of each sample's weight, if they differ.
  std::optional<NodeId> log_weight;
};

enum class Role {
  /// It accumulates a run.
  run,
  /// It writes down the values of some of a run's samples.
  replay,
  /// It does the same for samples of its own, which are pseudo-random whatever the sampler is.
  pilot,
};

/// A call of an outside model, which the host makes before a kernel runs.
struct OutsideCall {
  int model;
  /// How many calls, one after another, its arguments wait for.
  int stage = 0;
  /// A sample makes it so many times, and each argument has a row for each.
  i64 times = 1;
  std::vector<NodeId> arguments;
  /// Where its rows of results start in the sample's row of `given` numbers.
  i64 first_column = 0;
};

struct Program {
  Graph* graph;
  std::vector<Sink> sinks;
  /// A constant. Below it, a sink's `log_weight` is too small to change any result.
  NodeId least_log_weight = -1;
  Role role = Role::run;
  /// The code runs on either device, and this says which one its schedule should suit.
  bool is_for_gpu = false;

  const Prepared* sampler;
  Points points = Points::random;
  u32 replicates = 1;
  /// For each input, the first of its dimensions.
  std::vector<i64> first_dimensions;

  std::vector<OutsideCall> outside_calls;
  /// The width of the table that its `given` nodes read.
  i64 given_columns = 0;

  bool enumerates() const { return points == Points::cases; }
  /// Whether the coordinates are a `RandomCoordinates`, which makes them two at a time.
  bool has_paired_coordinates() const {
    return role == Role::pilot || (sampler->setup.fast.paired && !sampler->setup.fast.type.empty());
  }
  /// Every node that the kernel needs.
  std::vector<NodeId> roots() const;
  void set_roots(const std::vector<NodeId>& roots);
};

}  // namespace tombola
