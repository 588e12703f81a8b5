// Makes the table that a kernel's `given` nodes read. For outside models, kernels of their own
// record the arguments, the models are called, and the results become columns of the table. Calls
// whose arguments need other calls' results follow in a later stage.
#pragma once

#include "core/backend/engine.hpp"
#include "core/front/plan.hpp"

namespace tombola {

class Recorder;

class Feed {
 public:
  Feed(Plan& plan, const Program& program);
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed();

  bool calls_outside() const { return !calls_.empty(); }
  /// How many samples keep all the workers busy, and the most that one table should hold.
  u64 fewest_samples() const;
  u64 most_samples() const;

  /// Ready to print: a model whose samples share their calls must not draw random numbers.
  std::vector<std::string> warnings() const;

  /// This does not touch the plan, so it may run beside other work.
  Effort compile(const Device& device);
  /// Puts the rows of these samples among the kernel's arguments. They start with those of `given`.
  /// While a model runs, `progress` is told how many of the samples are done.
  void fill(Kernel& kernel, u64 seed, u64 first, u64 count, const Value& given,
            const std::function<void(u64)>& progress);

 private:
  void make_calls(int stage, const std::vector<Value>& arguments, Value& table,
                  const std::function<void(double)>& progress);

  const Plan* plan_;
  std::vector<OutsideCall> calls_;
  i64 columns_;
  Calls::Use use_;
  /// For each stage, the arguments of its calls.
  std::vector<std::unique_ptr<Recorder>> recorders_;
  std::set<int> repeating_models_;
};

}  // namespace tombola
