// A kernel compiled for a device, with the accumulators that it adds to.
#pragma once

#include <functional>

#include "core/backend/kernel.hpp"
#include "core/support/signals.hpp"

namespace tombola {

struct Device {
  /// Nothing for the CPU.
  std::optional<int> gpu;
  int threads = 1;
  /// How many processes share this machine's memory.
  int processes = 1;
  /// Whether the choice was left to tombola, which may then leave the GPU for the CPU.
  bool automatic = false;
  /// Why an automatic choice is the CPU although the machine has a GPU.
  std::string gpu_problem;

  std::string name() const { return gpu ? fmt::format("gpu:{}", *gpu) : "cpu"; }
  /// Ready to print, if there is a `gpu_problem`.
  std::string warning() const {
    return diagnostic({}, "warning", "running on the CPU: " + gpu_problem);
  }
};

/// This process's place among those that share the machine.
struct LocalRank {
  int index = 0;
  int count = 1;
};

/// From auto, cpu, gpu or gpu:N. With `threads` 0, this process's share of the usable cores. Without
/// a number, the first GPU that can be used, counting from the rank's own.
Device choose_device(const std::string& name, int threads, LocalRank rank = {});

/// Calls `set_up`, which prepares work on `device`. If that fails on a GPU that was chosen
/// automatically, as when its memory is full, `device` becomes the CPU and this returns false.
bool try_device(Device& device, const std::function<void()>& set_up);

class Engine {
 public:
  explicit Engine(const Kernel& kernel) : can_halt_(kernel.can_halt) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Takes the kernel's arguments as they now are.
  virtual void take_arguments() = 0;
  /// The same, and empties the accumulators.
  virtual void start(u64 seed) = 0;
  /// Adds `blocks` blocks of every replicate, leaving out the samples after `last_sample`.
  /// If the blocks outlast an interruption by half a second, it throws `Interrupted`, and the
  /// accumulators are of no further use.
  void run(u64 first_point, u64 blocks, u64 last_sample,
           const std::function<bool()>& interrupted = is_interrupted);
  /// Merges the accumulators into `words`, and leaves them as they are.
  virtual void merge_into(Words& words) = 0;
  /// The accumulators themselves, if they are one set in the host's memory, and else null. They may
  /// be read and changed between calls of `run`, which saves a copy.
  virtual std::shared_ptr<Words> host_words() { return nullptr; }

  /// Of one block.
  u64 block_points = 0;
  /// How many blocks it works on at once.
  u64 width = 1;
  Effort effort;

 private:
  virtual void run_blocks(u64 first_point, u64 blocks, u64 last_sample) = 0;
  /// Sets `Launch::halt`, from another thread.
  virtual void halt() = 0;

  bool can_halt_;
};

/// The kernel must outlive the engine.
std::unique_ptr<Engine> make_engine(const Device& device, const Kernel& kernel);

}  // namespace tombola
