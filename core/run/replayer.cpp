#include "core/run/replayer.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace tombola {

void check_device(const Plan& plan, const Device& device) {
  if (device.gpu && !plan.registry->libraries().empty())
    fail({}, "a plugin links with {}, which only a CPU can call; use --device cpu",
         printable(plan.registry->libraries()[0]));
  if (device.gpu || !plan.sampler_plugin->has_trait("gpu_only")) return;
  fail(plan.experiment.sampler ? plan.experiment.sampler->position : Position(),
       "{} runs only on a GPU; use --device gpu, or another sampler", plan.sampler_plugin->name);
}

Replayer::Replayer(Plan& plan, const Device& device) : plan_(&plan), device_(device) {
  check_device(plan, device);
}

Recording Replayer::replay(const std::vector<NodeId>& nodes, u64 first, u64 count) {
  auto found = recorders_.find(nodes);
  if (found == recorders_.end()) {
    found =
        recorders_.try_emplace(nodes, *plan_, nodes, Role::replay, std::max<u64>(count, 1)).first;
    effort += found->second.compile(device_);
  }
  return found->second.record(plan_->experiment.seed, first, count);
}

}  // namespace tombola
