// A job's experiment, read once for each point of its sweep.
#pragma once

#include <deque>

#include "core/app/job.hpp"

namespace tombola {

/// A point's plan, with its kernel if that has been needed already.
struct PlannedPoint {
  std::unique_ptr<Plan> plan;
  std::optional<Kernel> kernel;
};

class JobPoints {
 public:
  /// Every point is read and checked before any is run, so that a mistake in the last costs nothing.
  explicit JobPoints(const Job& job);

  std::size_t size() const { return settings.size(); }
  std::unique_ptr<Plan> new_plan(std::size_t k) const { return make_plan(experiments[k], calls); }
  /// It is made when it is first asked for, and again if it has been moved away.
  PlannedPoint& planned(std::size_t k);

  /// For each point: what the sweep sets, its experiment, and its samples. The first point's samples
  /// are left as 0 unless there is an outside model, since it will soon be planned anyway.
  std::vector<Pairs> settings;
  std::deque<Experiment> experiments;
  std::vector<u64> samples;
  bool have_outside_model = false;
  Calls* calls = nullptr;

 private:
  std::map<std::size_t, PlannedPoint> planned_;
};

}  // namespace tombola
