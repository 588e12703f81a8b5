// A small sample, the same for every seed and length of run, from which estimators learn where their
// values lie: the centres of moments, the bins of quantiles, and a histogram's range. An outside model is
// too costly for that, so its pilot is the run's own first samples.
#pragma once

#include "core/run/recorder.hpp"

namespace tombola {

/// How many samples the pilot of an outside model takes, in a run of so many.
inline u64 outside_pilot_rows(u64 samples) { return std::min<u64>(samples, 64); }

class Pilot {
 public:
  explicit Pilot(Plan& plan);

  /// Null if no estimator needs one.
  Recorder* recorder() { return recorder_ ? &*recorder_ : nullptr; }
  /// Once the recorder is compiled.
  void calibrate();

 private:
  Plan* plan_;
  std::vector<NodeId> nodes_;
  bool calls_outside_ = false;
  std::optional<Recorder> recorder_;
};

}  // namespace tombola
