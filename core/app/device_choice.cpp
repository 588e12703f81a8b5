#include "core/app/device_choice.hpp"

#include <algorithm>

namespace tombola {
namespace {

/// What one AVX-512 core does in a second, in the units of `Kernel::cost`. This is the median over
/// the jobs in tools/bench/everyday, which range from 0.4 to 2 times it.
constexpr double core_rate = 2.5e10;
/// How many such cores an H100 is worth, and how many warps it takes to keep it busy.
constexpr double cores_in_a_gpu = 400;
constexpr double busy_warps = 2048;
/// Starting the driver and a context, and then loading each kernel and giving it memory.
constexpr double gpu_start_seconds = 0.35;
constexpr double gpu_point_seconds = 0.005;
/// Within a time limit a GPU takes more samples, which is worth making the job this much longer.
constexpr double tolerable_delay = 1.2;

}  // namespace

bool gpu_is_sooner(std::span<const Workload> points, int threads) {
  double on_cpu = 0;
  double on_gpu = gpu_start_seconds;
  bool gains_samples = false;
  for (const Workload& point : points) {
    const double on_one_core = point.samples * point.cost / core_rate;
    const double warps = std::max(point.samples / static_cast<double>(point.gpu_block), 1.0);
    const double gpu_cores = cores_in_a_gpu * std::min(warps / busy_warps, 1.0);
    on_cpu += std::min(on_one_core / threads, point.time_limit);
    on_gpu += gpu_point_seconds + std::min(on_one_core / gpu_cores, point.time_limit);
    gains_samples =
        gains_samples || (on_one_core / threads > point.time_limit && gpu_cores > threads);
  }
  return on_gpu < on_cpu * (gains_samples ? tolerable_delay : 1);
}

}  // namespace tombola
