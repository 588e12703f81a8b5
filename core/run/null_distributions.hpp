// The null distribution of each test's statistic, for plots. It comes from a few thousand draws of
// its own, so that the run's kernel pays nothing for it.
#pragma once

#include "core/run/recorder.hpp"

namespace tombola {

class NullSampler {
 public:
  explicit NullSampler(Plan& plan);

  /// Compiles, and adds a histogram for each test. It may run beside other work.
  Effort draw(const Device& device, std::vector<Result>& distributions);

 private:
  const Plan* plan_;
  std::optional<Recorder> recorder_;
};

}  // namespace tombola
