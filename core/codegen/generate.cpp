// The frame around a model: the sampler, the weights, the accumulators, and the size of a block.
#include "core/codegen/generate.hpp"

#include <algorithm>
#include <bit>

#include "core/codegen/stepping.hpp"

namespace tombola {
namespace loops {
namespace {

/// A power of two of steps that costs about `budget`: long enough to make a block's set-up and
/// flush negligible, and short enough to share out evenly and to stop promptly.
u64 steps_for(double cost, double budget, double most) {
  return std::bit_floor(static_cast<u64>(std::clamp(budget / cost, 1.0, most)));
}

/// The loops of a program under one schedule.
class Draft {
 public:
  Draft(const Program& program, Schedule& schedule)
      : program_(program),
        schedule_(schedule),
        build_(*program.graph),
        items_(program, schedule, build_, common_) {
    std::vector<Accumulator> accumulators;
    for (const Sink& sink : program.sinks) accumulators.push_back(sink.accumulator);
    kernel().layout = Layout(accumulators, program.replicates);
    std::optional<Stepping> stepping;
    if (program.enumerates()) stepping.emplace(*program.graph, items_, build_);
    for (std::size_t k = 0; k < program.sinks.size(); ++k)
      write_sink(program.sinks[k], kernel().layout.regions[k]);
    items_.declare_point();
    if (stepping) stepping->write_step();
    size_blocks();
  }

  const Usage& usage() const { return common_.usage; }
  std::unique_ptr<LoopProgram> finish() { return build_.finish(); }

 private:
  Kernel& kernel() { return build_.program().kernel; }
  Expr visit() { return build_.named("visit"); }
  Expr number(NodeId id) { return build_.as(items_.operand(id, {}, items_.origin()), Rep::f64); }

  /// The samples in flight, with the sink's weights.
  Expr visit_for(const Sink& sink) {
    if (!sink.log_weight) return visit();
    Expr& weighed = weighed_[*sink.log_weight];
    if (weighed != nullptr) return weighed;
    const Site site{&build_.root(), schedule_.stage_of(*sink.log_weight)};
    const std::vector operands{number(*sink.log_weight), number(program_.least_log_weight)};
    weighed = build_.object("weighed", {"Visit"}, {visit()}, site, site.stage);
    Builder::add(site, Builder::effect(build_.method(weighed, "weigh", operands), 25));
    return weighed;
  }

  Expr declare_accumulator(const Accumulator& accumulator, const Layout::Region& region) {
    LoopProgram& loops = build_.program();
    loops.headers.insert(fmt::format("core/kernel/accumulators/{}.hpp", accumulator.header));
    Symbol type{"outputs::" + accumulator.name, accumulator.parameters};
    const auto count = [&](u64 n) { return build_.count(static_cast<i64>(n)); };
    if (accumulator.shared_counts > 0) {
      const u64 start = build_.reserve_shared(accumulator.shared_counts);
      type.parameters.push_back(std::to_string(start));
      const Expr words = build_.arithmetic("+", build_.named("words"), count(region.pooled + 1));
      Builder::add({loops.spill, 0},
                   Builder::effect(
                       build_.call({"spill_counts"}, {build_.named("shared"), count(start),
                                                      count(accumulator.shared_counts), words})));
    }
    const Expr settings = build_.new_table();
    kernel().settings_tables.push_back(std::lround(settings->number));
    const Expr slots =
        build_.call({"outputs::slots_in"},
                    {build_.named("block"), count(region.pooled), count(region.own), settings});
    return build_.object("output", std::move(type), {slots}, {loops.before, 0}, 0);
  }

  void write_sink(const Sink& sink, const Layout::Region& region) {
    if (sink.accumulator.repeats > 0) {
      std::vector<std::size_t>& tables = kernel().settings_tables;
      return tables.push_back(tables[tables.size() - sink.accumulator.repeats]);
    }
    const Expr output = declare_accumulator(sink.accumulator, region);
    const Expr visit = visit_for(sink);
    int stage = std::max(schedule_.stage_of(sink.log_weight.value_or(sink.condition)),
                         schedule_.stage_of(sink.condition));
    for (const NodeId argument : sink.arguments)
      stage = std::max(stage, schedule_.stage_of(argument));
    const auto [place, site] = items_.loop_over(sink.items, {&build_.root(), stage});
    std::vector operands{
        visit, items_.flat(place, sink.items),
        build_.as(items_.operand(sink.condition, sink.items, place), Rep::boolean)};
    for (const NodeId argument : sink.arguments) {
      operands.push_back(build_.as(items_.operand(argument, sink.items, place),
                                   sink.accumulator.takes_booleans ? Rep::boolean : Rep::f64));
    }
    Builder::add(site,
                 Builder::effect(build_.method(output, "add", operands), sink.accumulator.cost));
    build_.root().ending.push_back(
        Builder::effect(build_.method(output, "finish_sample", {visit})));
    Builder::add({build_.program().after, 0}, Builder::effect(build_.method(output, "flush")));
  }

  void size_blocks() {
    LoopProgram& loops = build_.program();
    const bool enumerates = program_.enumerates();
    const double cost = kernel().cost = build_.root().cost() + (enumerates ? 20 : 0);
    loops.cpu_steps = steps_for(cost, 0x1p20, enumerates ? 4096 : 1024);
    loops.gpu_steps = enumerates ? steps_for(cost, 0x1p21, 4096) : steps_for(cost, 0x1p17, 256);
    // A pool needs several samples for each lane, to have any to pack.
    if (loops.has_pool) {
      loops.cpu_steps = std::max(loops.cpu_steps, steps_for(cost, 0x1p24, 32));
      loops.gpu_steps = std::max(loops.gpu_steps, steps_for(cost, 0x1p21, 16));
    }
    if (program_.role != Role::run) {
      loops.cpu_steps = std::min<u64>(loops.cpu_steps, 16);
      loops.gpu_steps = 1;
    }
    // A run is stopped, saved and divided into shards by whole blocks.
    if (!program_.outside_calls.empty()) loops.cpu_steps = loops.gpu_steps = 1;
    loops.order = enumerates ? Order::in_runs
                             : (schedule_.shares_samples ? Order::shared : Order::side_by_side);
    kernel().depends_on_device = schedule_.depends_on_device;
    kernel().cpu_block = loops.cpu_steps * cpu_lanes;
    kernel().gpu_block = loops.gpu_steps * (schedule_.shares_samples ? 1 : 32);
    kernel().unit.light = cost < 1000 && loops.stack_bytes == 0;
    kernel().only_records = kernel().unit.runs_briefly = program_.role != Role::run;
  }

  const Program& program_;
  Schedule& schedule_;
  Builder build_;
  Items::Common common_;
  Items items_;
  std::map<NodeId, Expr> weighed_;
};

}  // namespace
}  // namespace loops

std::unique_ptr<loops::LoopProgram> make_loops(const Program& program) {
  loops::Schedule schedule(*program.graph, program.is_for_gpu);
  std::optional<loops::Draft> draft;
  do {
    draft.emplace(program, schedule);
  } while (schedule.improve(draft->usage()));
  const bool has_long_loop = draft->usage().has_long_loop;
  std::unique_ptr<loops::LoopProgram> alone = draft->finish();
  // Threads that share a sample would each hold a copy of every array, so these must be small.
  if (!has_long_loop || alone->kernel.scratch_bytes > 0 || program.enumerates()) return alone;
  schedule.shares_samples = true;
  draft.emplace(program, schedule);
  return schedule.improve(draft->usage()) ? std::move(alone) : draft->finish();
}

}  // namespace tombola
