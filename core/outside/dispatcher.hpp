// Divides the points that an outside model must compute into batches, and keeps its workers busy.
#pragma once

#include <functional>
#include <map>

#include "core/outside/model.hpp"
#include "core/outside/processes.hpp"

namespace tombola {

class Dispatcher {
 public:
  /// `workers` is for a command that does not give its own. `caller` is the socket of `ask_caller`.
  explicit Dispatcher(u64 workers, int caller = -1,
                      std::unique_ptr<Processes> processes = std::make_unique<Processes>())
      : workers_(workers), caller_(caller), processes_(std::move(processes)) {}

  /// Calls `done` with each batch once it has its results, and `waiting` now and then. If a batch
  /// fails or a signal comes, it kills the other processes and throws.
  void evaluate(const Batch& all, const std::function<void(const Batch&)>& done,
                const std::function<void()>& waiting);
  /// How many points give every worker a whole batch.
  u64 appetite(const OutsideModel& model) const;

  /// How many points have been sent.
  u64 sent = 0;

 private:
  u64 workers_of(const OutsideModel& model) const;
  /// Takes the next batch off the front of `rest`.
  Batch take_batch(Batch& rest, u64 most);
  void note_time(const Batch& batch, double seconds);
  void run_commands(Batch rest, const std::function<void(const Batch&)>& done,
                    const std::function<void()>& waiting);

  u64 workers_;
  int caller_;
  std::unique_ptr<Processes> processes_;
  /// By the name of each model that gives no `batch`.
  std::map<std::string, u64> batch_sizes_;
};

}  // namespace tombola
