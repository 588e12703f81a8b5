// The device of a job: chosen for its first point, and then kept for all.
#pragma once

#include "core/app/device_choice.hpp"
#include "core/app/job_points.hpp"

namespace tombola {

/// Abandons a run on the CPU that has turned out to be long.
struct MoveToGpu : std::exception {};

class JobDevice {
 public:
  JobDevice(const Job& job, JobPoints& points, std::function<void(const std::string&)> tell)
      : job_(&job), points_(&points), tell_(std::move(tell)) {}

  /// The ranks on a machine share out its cores, or its GPUs.
  Device named(const std::string& name) const;
  /// `earlier` has the points of a run that is being resumed.
  void choose(PlannedPoint& first, const std::vector<Outcome>& earlier);
  /// Compiles point `k`. If the first point cannot be set up on a GPU, an automatic choice moves to
  /// the CPU.
  std::unique_ptr<Simulation> simulate(PlannedPoint& point, std::size_t k, bool with_plots,
                                       const Outcome* earlier);
  /// Throws MoveToGpu if starting again there is sooner than finishing here.
  void reconsider(double done, double needed);

  /// Whether the first point is on the CPU only until its error bars show that it will be long.
  bool may_move = false;

 private:
  void estimate_workloads(PlannedPoint& first);
  /// Whether an automatic choice should look for a GPU now.
  bool wants_gpu(PlannedPoint& first, const std::vector<Outcome>& earlier);

  const Job* job_;
  JobPoints* points_;
  std::function<void(const std::string&)> tell_;
  std::vector<Workload> workloads_;
  Device device_;
};

}  // namespace tombola
