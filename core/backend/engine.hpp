// A program compiled for a device, with the accumulators that it adds to.
#pragma once

#include "core/plan/program.hpp"

namespace tombola {

struct Device {
  /// Nothing for the CPU.
  std::optional<int> gpu;
  int threads = 1;

  std::string name() const { return gpu ? fmt::format("gpu:{}", *gpu) : "cpu"; }
};

/// From auto, cpu, gpu or gpu:N. With `threads` 0, every core that this process may use.
Device choose_device(const std::string& name, int threads);

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Takes the program's arguments as they now are, and empties the accumulators.
  virtual void start(u64 seed) = 0;
  /// Adds `blocks` blocks of every replicate, leaving out the samples after `last_sample`.
  virtual void run(u64 first_point, u64 blocks, u64 last_sample) = 0;
  /// Merges the accumulators into `words`, and leaves them as they are.
  virtual void merge_into(Words& words) = 0;

  /// Of one block.
  u64 block_points = 0;
  /// How many blocks it works on at once.
  u64 width = 1;
  Effort effort;
};

/// The program must outlive the engine.
std::unique_ptr<Engine> make_engine(const Device& device, const Program& program);

}  // namespace tombola
