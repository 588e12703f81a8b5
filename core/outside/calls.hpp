// All the calls of outside models that a job makes. A point is computed once, and then remembered.
#pragma once

#include "core/outside/dispatcher.hpp"
#include "core/outside/journal.hpp"

namespace tombola {

class Calls {
 public:
  /// What results are for.
  enum class Use {
    /// They are accumulated, and may then be forgotten.
    once,
    /// They may be wanted again, as a pilot's are after a resume.
    again,
  };

  explicit Calls(Dispatcher dispatcher) : dispatcher_(std::move(dispatcher)) {}

  /// Takes the points that the file holds, and adds each later batch to it.
  void keep_journal(const Path& path) { journal_.emplace(path, points_); }
  void move_journal(const Path& path) {
    if (journal_) journal_->move_to(path);
  }

  /// A row of results for each row of arguments. A row with a NaN is not sent, and its results are
  /// NaN. `progress` is given the share of the rows that are done.
  ///
  /// Once a call has failed or been interrupted, no more are made. A point that is not known then
  /// throws Interrupted if it is wanted once, and is otherwise NaN, so that the run can be saved.
  std::vector<double> results(const OutsideModel& model, std::span<const double> arguments, Use use,
                              const std::function<void(double)>& progress = {});
  bool has_stopped() const { return has_stopped_; }
  /// Whether no call has been answered.
  bool is_empty() const { return !journal_ || journal_->is_empty(); }

  /// Whether so many points have been used once that it is time to forget them.
  bool is_full() const;
  /// Only after a checkpoint has been saved that includes their samples.
  void forget();

  const Dispatcher& dispatcher() const { return dispatcher_; }

  /// Called while a model runs, for a pilot or a search, with how many of its samples are done.
  std::function<void(u64)> show_progress;

 private:
  Dispatcher dispatcher_;
  PointsByModel points_;
  std::optional<Journal> journal_;
  bool has_stopped_ = false;
};

}  // namespace tombola
