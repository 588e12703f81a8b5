// One formula, among values of every kind, as far as its kernel's source.
#include "core/run/recorder.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace tombola;
  static const Experiment around = parse_experiment(
      "data:\n  v: [3, 1, 2, 2]\n  M: [[1, 2], [3, 4], [5, 6], [7, 9]]\n  w: ['a', 'b', 'a', 'c']\n"
      "inputs:\n  x: normal()\n  u: uniform(size=4)\n  g: shuffle(w)\n  k: integers(0, 3)\n"
      "model:\n  y: 0\n",
      "fuzz.yaml");
  try {
    const auto source = std::make_shared<const Source>(Source{"--set", {bytes, size}});
    Experiment experiment = around;
    experiment.model[0].formula = parse_formula(source->text, {source, 0});
    const std::unique_ptr<Plan> plan = make_plan(experiment);
    const NodeId y = plan->variables.back().term.node;
    if (y >= 0 && plan->graph[y].shape.size() > 0) [[maybe_unused]]
      const Recorder recorder(*plan, {y}, Role::replay, 1);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
