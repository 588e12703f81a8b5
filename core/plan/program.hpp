// A kernel's source, with all that a backend needs to run it.
#pragma once

#include "core/backend/unit.hpp"
#include "core/outputs/layout.hpp"
#include "core/plan/kernel_arguments.hpp"

namespace tombola {

struct Program {
  Unit unit;
  KernelArguments arguments;
  /// For each wiring, the table that its settings go in.
  std::vector<std::size_t> settings_tables;
  Layout layout;
  /// How many points make a block, on a CPU and on a GPU.
  u64 cpu_block = 0;
  u64 gpu_block = 0;
  /// For each lane.
  u64 scratch_bytes = 0;
  /// Where in a GPU's shared memory each histogram's counters would end.
  std::vector<u64> shared_ends;
  /// Of one sample, roughly, in additions.
  double cost = 0;
};

enum class Role {
  /// Accumulates a run.
  run,
  /// Writes down the values of some of a run's samples.
  replay,
  /// The same for samples of its own, which are pseudo-random whatever the sampler is.
  pilot,
};

/// The plan must outlive the program.
Program make_program(Plan& plan, std::vector<Wiring> wirings, Role role);

}  // namespace tombola
