#include "core/app/job_device.hpp"

#include <algorithm>

#include "core/run/compile.hpp"

namespace tombola {
namespace {

/// An automatic choice of device looks at the kernels of so many points of a sweep at most.
constexpr std::size_t most_costed_points = 5;

bool has_error_target(const Experiment& experiment) {
  return experiment.stop && experiment.stop->has_target();
}

/// Devices round differently, so an automatic choice follows any rank to the CPU.
void follow_ranks_to_cpu(Device& device, const Ranks& ranks) {
  const std::string problem = ranks.agree_on_first(
      device.gpu ? ""
                 : fmt::format("rank {} is not using a GPU{}{}", ranks.rank(),
                               device.gpu_problem.empty() ? "" : ": ", device.gpu_problem));
  if (problem.empty() || !device.automatic || !device.gpu) return;
  device.gpu.reset();
  device.gpu_problem = problem;
}

}  // namespace

Device JobDevice::named(const std::string& name) const {
  const Ranks& ranks = job_->options.ranks;
  return choose_device(name, job_->threads, {ranks.local_rank(), ranks.local_size()});
}

// The kernels of evenly spaced points stand for those of their neighbours.
void JobDevice::estimate_workloads(PlannedPoint& first) {
  const RunOptions& options = job_->options;
  const std::size_t last = points_->size() - 1;
  const std::size_t gaps = std::clamp<std::size_t>(last, 1, most_costed_points - 1);
  for (std::size_t k = 0; k <= last; ++k) {
    const std::size_t nearest = last == 0 ? 0 : (k * gaps + last / 2) / last * last / gaps;
    PlannedPoint& point = nearest == 0 ? first : points_->planned(nearest);
    if (!point.kernel) point.kernel = make_kernel(*point.plan, main_program(*point.plan));
    const auto samples = static_cast<double>(k == 0 ? first.plan->samples : points_->samples[k]);
    const std::optional<StopRule>& stop = points_->experiments[k].stop;
    workloads_.push_back(
        {.samples = samples / static_cast<double>(options.shards) / options.ranks.size(),
         .cost = point.kernel->cost,
         .gpu_block = point.kernel->gpu_block,
         .time_limit = stop ? stop->seconds.value_or(HUGE_VAL) : HUGE_VAL});
  }
}

bool JobDevice::wants_gpu(PlannedPoint& first, const std::vector<Outcome>& earlier) {
  // A run can go on only on the kind of device where it began.
  if (!earlier.empty()) return earlier[0].device != "cpu";
  if (first.plan->sampler_plugin->has_trait("gpu_only")) return true;
  if (points_->have_outside_model || !first.plan->registry->libraries().empty()) return false;
  estimate_workloads(first);
  const RunOptions& options = job_->options;
  if (!gpu_is_sooner(workloads_, options.shards > 1 ? threads_of_a_shard : named("cpu").threads))
    return false;
  // Under an error target the samples are only a ceiling, and the first of them tell the rest.
  may_move = has_error_target(points_->experiments[0]) && options.ranks.size() == 1;
  return !may_move;
}

void JobDevice::choose(PlannedPoint& first, const std::vector<Outcome>& earlier) {
  const bool automatic = job_->device == "auto";
  // Ranks may have different cores, so all look for a GPU if one does.
  std::array wanted{(automatic ? wants_gpu(first, earlier) : job_->device != "cpu") ? 1.0 : 0.0};
  job_->options.ranks.agree_on_greatest(wanted);
  device_ = named(automatic && wanted[0] == 0 ? "cpu" : job_->device);
}

void JobDevice::reconsider(double done, double needed) {
  if (!may_move) return;
  std::vector<Workload> left = workloads_;
  // Where the error bars tell nothing yet, a run is likely to last as long again.
  for (Workload& point : left)
    point.samples = std::min(point.samples, std::max(needed - done, done));
  if (!gpu_is_sooner(left, device_.threads)) return;
  may_move = false;
  device_ = named("auto");
  if (device_.gpu) throw MoveToGpu();
  if (!device_.gpu_problem.empty()) tell_(device_.warning());
}

std::unique_ptr<Simulation> JobDevice::simulate(PlannedPoint& point, std::size_t k, bool with_plots,
                                                const Outcome* earlier) {
  std::unique_ptr<Simulation> simulation;
  const auto set_up = [&] {
    if (!device_.gpu_problem.empty()) tell_(device_.warning());
    // A kernel that was made to choose the device is a CPU's.
    if (device_.gpu && point.kernel && point.kernel->depends_on_device)
      point = {points_->new_plan(k)};
    simulation = std::make_unique<Simulation>(*point.plan, device_, with_plots,
                                              std::exchange(point.kernel, std::nullopt), earlier);
  };
  // The failure of an outside model is no fault of the GPU's.
  if (points_->have_outside_model) device_.automatic = false;
  try_device(device_, set_up);
  follow_ranks_to_cpu(device_, job_->options.ranks);
  device_.automatic = false;
  if (!simulation || simulation->device().gpu != device_.gpu) {
    // Setting up changes the plan, so the CPU starts from a new one.
    simulation.reset();
    point.plan = points_->new_plan(k);
    set_up();
  }
  return simulation;
}

}  // namespace tombola
