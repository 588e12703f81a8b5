// Whether a GPU would finish a job sooner than the CPU. It is judged from estimates, without timing
// anything and without starting the driver, so the same command always gets the same answer.
#pragma once

#include <cmath>
#include <span>

#include "tombola/detail/scalar.hpp"

namespace tombola {

/// What one process has to do for one point of a sweep.
struct Workload {
  double samples = 0;
  /// As in `Kernel`.
  double cost = 0;
  u64 gpu_block = 1;
  double time_limit = HUGE_VAL;
};

/// Shards may run with any threads on any machines, and must agree. So each is taken to have these.
inline constexpr int threads_of_a_shard = 4;

bool gpu_is_sooner(std::span<const Workload> points, int threads);

}  // namespace tombola
