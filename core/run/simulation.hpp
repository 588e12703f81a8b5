// A plan compiled for a device and calibrated, ready to take samples.
#pragma once

#include "core/run/null_distributions.hpp"
#include "core/run/replayer.hpp"

namespace tombola {

class Simulation {
 public:
  /// `with_plots` also draws the null distributions, while the kernel compiles. `kernel` is that of
  /// the plan's main program, if it has been made already. `earlier` is a run that this one will resume.
  Simulation(Plan& plan, const Device& device, bool with_plots = false,
             std::optional<Kernel> kernel = std::nullopt, const Outcome* earlier = nullptr);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation() = default;

  const Plan& plan() const { return *plan_; }
  Plan& plan() { return *plan_; }
  const Device& device() const { return device_; }
  const Layout& layout() const { return kernel_.layout; }
  bool can_halt() const { return kernel_.can_halt; }
  /// Of one sample, roughly, in additions.
  double cost() const { return kernel_.cost; }
  Engine& engine() { return *engine_; }
  const Feed& feed() const { return *feed_; }
  /// Runs the outside models for the samples that the engine is to take next. `progress` is told how
  /// many of them are done.
  void call_outside(SampleRange samples, const std::function<void(u64)>& progress);
  Replayer& replayer() { return replayer_; }
  std::vector<Result> null_distributions(const std::vector<Result>& outputs) const {
    return nulls_ ? nulls_->distributions(outputs) : std::vector<Result>();
  }

  /// Words must be simplified before they are saved or estimated from.
  void simplify(Words& words) const;
  /// With `whole` false, only the outputs with error bars, and none of what needs a replay.
  std::vector<Result> results(const Words& words, SampleRange samples, bool whole);

  /// Differs between any two simulations whose accumulators must not be added together.
  std::string fingerprint() const;
  /// All compiling so far, and the time that the pilot and any search took.
  Effort effort() const;
  double pilot_seconds() const { return pilot_seconds_; }

 private:
  Plan* plan_;
  Device device_;
  std::unique_ptr<Feed> feed_;
  Kernel kernel_;
  std::unique_ptr<Engine> engine_;
  Replayer replayer_;
  std::optional<NullSampler> nulls_;
  Effort effort_;
  double pilot_seconds_ = 0;
};

}  // namespace tombola
