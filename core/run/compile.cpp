#include "core/run/compile.hpp"

#include <algorithm>
#include <cmath>

#include "core/ir/rewrite.hpp"
#include "core/passes/pipeline.hpp"
#include "core/run/outside_calls.hpp"

namespace tombola {
namespace {

Program empty_program(Plan& plan, Role role) {
  const bool is_pilot = role == Role::pilot;
  return {.graph = &plan.graph,
          .role = role,
          .sampler = &plan.sampler,
          .points = is_pilot ? Points::random : plan.points,
          .replicates = is_pilot ? 1 : plan.replicates,
          .first_dimensions = plan.first_dimensions};
}

}  // namespace

Program main_program(Plan& plan, bool is_for_gpu) {
  Program program = empty_program(plan, Role::run);
  program.is_for_gpu = is_for_gpu;
  double share = 0;
  for (const PlannedOutput& output : plan.outputs) {
    program.sinks.push_back(output.sink);
    share = std::min(share, output.least_log_share);
  }
  if (plan.rare) program.least_log_weight = plan.graph.data({{}, {-707.0}});
  if (plan.enumerates()) {
    // All the cases below `least` together come to under 2^-60 of any share that is reported, or
    // else their probabilities are not normal numbers.
    const double least = share - static_cast<double>(std::log(plan.cases * 0x1p60L));
    program.least_log_weight = plan.graph.data({{}, {std::max(least, -707.0)}});
  }
  take_out_outside_calls(plan, program);
  return program;
}

Program recording_program(Plan& plan, const std::vector<NodeId>& nodes, Role role, u64 rows) {
  Program program = empty_program(plan, role);
  for (const NodeId id :
       role == Role::pilot ? substitute(plan.graph, nodes, plan.sampled_forms) : nodes) {
    const Shape shape = plan.graph[id].shape;
    program.sinks.push_back(
        {record_accumulator(shape.size(), rows), shape, plan.graph.boolean(true), {id}});
  }
  take_out_outside_calls(plan, program);
  return program;
}

Kernel make_kernel(Plan& plan, Program program) {
  try {
    if (plan.rare) program.set_roots(substitute(plan.graph, program.roots(), plan.rare->steered));
    optimize(program);
    const std::unique_ptr<loops::LoopProgram> loops = make_loops(program);
    Unit& unit = loops->kernel.unit;
    unit.source = "#include \"tombola/plugin.hpp\"\n";
    for (const std::string& header : loops->headers) {
      if (header.starts_with('/')) plan.registry->include(header, unit);
    }
    unit.source += cpp_source(*loops);
    return std::move(loops->kernel);
  } catch (const BadSize& error) {
    fail({}, "{}", error.cause);
  }
}

}  // namespace tombola
