// A kernel's source, with all that a backend needs to run it.
#pragma once

#include <optional>

#include "core/accumulate/layout.hpp"
#include "core/backend/arguments.hpp"
#include "core/backend/unit.hpp"

namespace tombola {

struct Kernel {
  Unit unit;
  KernelArguments arguments;
  /// For each accumulator, the table that its settings go in.
  std::vector<std::size_t> settings_tables;
  /// The table of its `given` nodes, if it has any.
  std::optional<std::size_t> given_table;
  Layout layout;
  /// How many points make a block, on a CPU and on a GPU.
  u64 cpu_block = 0;
  u64 gpu_block = 0;
  /// For each lane.
  u64 scratch_bytes = 0;
  /// Where in a GPU's shared memory each staged table, and each histogram's counters, would end.
  std::vector<u64> shared_ends;
  /// Whether a sample can take so long that the kernel looks at `Launch::halt`.
  bool can_halt = false;
  /// Whether it only writes values down, each to a word of its own, so that threads can share words.
  bool only_records = false;
  /// Whether it would be scheduled otherwise for the other kind of device.
  bool depends_on_device = false;
  /// Of one sample, roughly, in additions.
  double cost = 0;
};

}  // namespace tombola
