// Computes any nodes again, for any samples.
#pragma once

#include "core/run/recorder.hpp"

namespace tombola {

/// Fails if the plan's sampler cannot run there.
void check_device(const Plan& plan, const Device& device);

/// Replays samples, compiling a kernel for each set of nodes that it is asked for.
class Replayer {
 public:
  Replayer(Plan& plan, const Device& device);

  Recording replay(const std::vector<NodeId>& nodes, u64 first, u64 count);

  Effort effort;

 private:
  Plan* plan_;
  Device device_;
  std::map<std::vector<NodeId>, Recorder> recorders_;
};

}  // namespace tombola
