// Computes the values of some nodes for given samples, with a kernel that writes them down.
#pragma once

#include "core/backend/engine.hpp"
#include "core/run/compile.hpp"
#include "core/run/feed.hpp"

namespace tombola {

class Recorder {
 public:
  /// Generates the kernel. It will be asked for about `rows` samples at a time.
  Recorder(Plan& plan, const std::vector<NodeId>& nodes, Role role, u64 rows);

  /// This does not touch the plan, so it may run beside other work.
  Effort compile(const Device& device);
  /// `given` has a row for each sample, if the nodes read any that are `given`.
  Recording record(u64 seed, u64 first, u64 count, const Value& given = {});
  const Kernel& kernel() const { return kernel_; }

 private:
  void record_batch(u64 seed, u64 first, u64 count, Recording& recording);

  const Plan* plan_;
  bool enumerates_;
  std::vector<i64> widths_;
  u64 rows_;
  u64 recorded_ = 0;
  std::unique_ptr<Feed> feed_;
  Kernel kernel_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace tombola
