// A small sample, the same for every seed and length of run, from which estimators learn where their
// values lie: the centres of moments, the bins of quantiles, and a histogram's range.
#pragma once

#include "core/run/recorder.hpp"

namespace tombola {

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
  std::optional<Recorder> recorder_;
};

}  // namespace tombola
