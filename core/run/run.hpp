// Takes a simulation's samples in rounds of blocks, until one of the reasons to stop.
#pragma once

#include "core/outcome/outcome.hpp"
#include "core/run/ranks.hpp"
#include "core/run/simulation.hpp"

namespace tombola {

struct Progress {
  u64 samples;
  /// What share of the work is done, and the seconds left, where they can be told.
  std::optional<double> share;
  std::optional<double> seconds_left;
  /// The latest that were worked out.
  const std::vector<Result>* results;
};

struct RunOptions {
  Ranks ranks;
  u64 shard = 0;
  u64 shards = 1;
  /// An earlier run of the same simulation, to go on from.
  const Outcome* resume = nullptr;

  /// Called between rounds, which last about a tenth of a second. On the leading rank alone, but
  /// for `interrupted`.
  std::function<bool()> interrupted;
  std::function<void(const Progress&)> show_progress;
  std::function<void(const Outcome&)> checkpoint;
  double checkpoint_seconds = 60;
  /// Called on the leading rank whenever an error target is found unmet, with the samples done and
  /// about how many it takes in all.
  std::function<void(double done, double needed)> foresee;
};

/// Only the leading rank's outcome has results.
Outcome run(Simulation& simulation, const RunOptions& options);

}  // namespace tombola
