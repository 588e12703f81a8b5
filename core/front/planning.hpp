// What the parts of the planner share.
#pragma once

#include "core/front/plan.hpp"
#include "core/lower/lowering.hpp"
#include "tombola/random.hpp"

namespace tombola {

struct Planning {
  Plan* plan;
  Lowering* lowering;
  /// Plugins' functions, so that equal calls are one node.
  std::map<std::string, const Function*> functions;
  /// The random functions' streams, by the serial of the call.
  std::map<u64, u32> streams;

  Graph& graph() const { return plan->graph; }
  u32 stream_of(const Formula& call) {
    const auto taken = static_cast<u32>(plan->experiment.inputs.size() + streams.size());
    return streams.emplace(call.serial, first_input_stream + taken).first->second;
  }
};

}  // namespace tombola
