#include "core/plan/program.hpp"

#include <algorithm>
#include <bit>

#include "core/formula/tabulate.hpp"
#include "core/plan/emitter.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

using Type = Code::Type;

/// A power of two of steps that costs about `budget`: long enough to make a block's set-up and
/// flush negligible, and short enough to share out evenly and to stop promptly.
u64 steps_for(double cost, double budget, double most) {
  return std::bit_floor(static_cast<u64>(std::clamp(budget / cost, 1.0, most)));
}

std::string indented(const std::vector<std::string>& lines, int indent) {
  std::string text;
  for (const std::string& line : lines) text.append(indent, ' ').append(line).append("\n");
  return text;
}

/// One attempt at a kernel, under some choices.
class Writer {
 public:
  Writer(const Plan& plan, const Choices& choices, Role role)
      : emitter(plan, choices, plan.enumerates() && role != Role::pilot, role == Role::pilot),
        plan_(&plan),
        choices_(&choices),
        role_(role),
        enumerating_(plan.enumerates() && role != Role::pilot) {}

  Program write(const std::vector<Wiring>& wirings, std::optional<NodeId> log_weight) {
    program_.layout = Layout(wirings, role_ == Role::pilot ? 1 : plan_->replicates);
    if (enumerating_) write_enumeration();
    if (log_weight) {
      const Code code = emitter.operand(*log_weight, {}, emitter.origin());
      first_stage_ = emitter.stage_of(*log_weight);
      emitter.root().add(first_stage_,
                         fmt::format("visit.weigh({});", Emitter::as(code, Type::wide)), 25);
    }
    for (std::size_t k = 0; k < wirings.size(); ++k) write_output(wirings[k], k);
    if (emitter.uses_coordinates) write_sampler();
    assemble();
    return std::move(program_);
  }

  Emitter emitter;

 private:
  void write_output(const Wiring& wiring, std::size_t k) {
    emitter.headers.insert(wiring.header);
    const u64 shared_start = program_.shared_ends.empty() ? 0 : program_.shared_ends.back();
    const Layout::Region& region = program_.layout.regions[k];
    std::string type = wiring.type;
    if (wiring.shared_counts > 0) {
      type.insert(type.size() - 1, fmt::format(", {}", shared_start));
      program_.shared_ends.push_back(shared_start + wiring.shared_counts);
      spills_.push_back(fmt::format("spill_counts(shared, {}, {}, words + {});", shared_start,
                                    wiring.shared_counts, region.pooled + 1));
    }
    const auto [table, settings] = emitter.arguments.reserve_table();
    program_.settings_tables.push_back(table);
    before_.push_back(
        fmt::format("outputs::{} output{}({{block.pooled + {}, block.own + {}, block.shared, {}, "
                    "block.contended}});",
                    type, k, region.pooled, region.own, settings));

    int stage = std::max(first_stage_, emitter.stage_of(wiring.condition));
    for (const NodeId argument : wiring.arguments)
      stage = std::max(stage, emitter.stage_of(argument));
    const Place place = emitter.loop_over(wiring.items, emitter.root(), stage);
    std::vector<std::string> parts{
        "visit", Emitter::flat(place, wiring.items).text,
        Emitter::as(emitter.operand(wiring.condition, wiring.items, place), Type::truth)};
    for (const NodeId argument : wiring.arguments) {
      parts.push_back(Emitter::as(emitter.operand(argument, wiring.items, place),
                                  wiring.takes_truths ? Type::truth : Type::wide));
    }
    place.i.scope->add(stage, fmt::format("output{}.add({});", k, joined(parts)), wiring.cost);
    emitter.root().at_end(fmt::format("output{}.finish_sample(visit);", k));
    after_.push_back(fmt::format("output{}.flush();", k));
  }

  void write_sampler() {
    const Prepared& sampler = plan_->sampler;
    if (role_ == Role::pilot) {
      each_step_.emplace_back("RandomCoordinates point(block.seed, pilot_streams, visit.sample);");
      return;
    }
    emitter.headers.insert(sampler.header);
    if (sampler.setup.fast.type.empty() ||
        (choices_->shares_samples && plan_->points != Points::random)) {
      each_step_.push_back(fmt::format(
          "ScalarCoordinates point(block, visit, [&](Point p, int d) {{ return {}::coordinate({}); "
          "}});",
          sampler.scope, emitter.arguments.call_arguments(plan_->graph, sampler, "p, d")));
      return;
    }
    before_.push_back(fmt::format("{} sampler({}, block);", sampler.implementation,
                                  emitter.arguments.state(sampler)));
    each_step_.emplace_back("auto point = sampler.next(visit);");
  }

  /// Each lane unranks the first case of its run, then steps like an odometer, last input fastest.
  void write_enumeration() {
    std::vector<std::string> unranking{
        "u64 rank = lesser(lane_of(walk.visit().point, lane), block.first_point + (block.points - "
        "1));"};
    std::vector<std::string> stepping;
    for (auto one = plan_->arrangements.rbegin(); one != plan_->arrangements.rend(); ++one) {
      before_.push_back(emitter.declare_cells(*one));
      const std::string cells = Emitter::cells_of(*one);
      const std::string items = fmt::format("Items(lane_start({}, lane))", cells);
      const auto call = [&](std::string_view function, const std::string& leading) {
        return fmt::format("{}::{}({})", one->implementation, function,
                           emitter.arguments.call_arguments(plan_->graph, *one, leading));
      };
      const auto [table, cases] = emitter.arguments.reserve_table();
      emitter.arguments.fill(table, {from_bits(static_cast<u64>(one->setup.cases))});
      const std::string count = fmt::format("bits_of({}[0])", cases);
      const std::string digit = fmt::format("rank{}[lane]", one->stream);
      before_.push_back(fmt::format("u64 rank{}[lane_count];", one->stream));
      unranking.push_back(fmt::format("{} = rank % {};", digit, count));
      unranking.push_back(fmt::format("rank /= {};", count));
      unranking.push_back(call("unrank", digit + ", " + items) + ";");

      if (!one->has_next) {
        stepping.push_back(fmt::format("{0} = ({0} + 1) % {1};", digit, count));
        stepping.push_back(call("unrank", digit + ", " + items) + ";");
        stepping.push_back(fmt::format("if ({} != 0) continue;", digit));
        continue;
      }
      if (!one->setup.fast.steps_lanes) {
        stepping.push_back(fmt::format("if ({}) continue;", call("next", items)));
      } else if (stepping.empty()) {
        end_of_step_ = {fmt::format("const Mask moved = {};", call("next", cells)),
                        "if (all(moved)) continue;"};
        stepping.emplace_back("if (lane_of(moved, lane)) continue;");
      } else {
        stepping.push_back(
            fmt::format("if (step_lane<{}>({}, lane, [&](Wide* x) {{ return {}; }})) continue;",
                        one->setup.size, cells, call("next", "x")));
      }
      stepping.push_back(call("unrank", "0, " + items) + ";");
    }
    const auto for_each_lane = [](std::vector<std::string>& lines,
                                  const std::vector<std::string>& body) {
      lines.emplace_back("for (int lane = 0; lane < lane_count; ++lane) {");
      for (const std::string& line : body) lines.push_back("  " + line);
      lines.emplace_back("}");
    };
    for_each_lane(before_, unranking);
    for_each_lane(end_of_step_, stepping);
  }

  void assemble() {
    program_.cost = emitter.root().cost() + (enumerating_ ? 20 : 0);
    u64 cpu_steps = steps_for(program_.cost, 0x1p20, enumerating_ ? 4096 : 1024);
    u64 gpu_steps = enumerating_ ? steps_for(program_.cost, 0x1p21, 4096)
                                 : steps_for(program_.cost, 0x1p17, 256);
    if (role_ != Role::run) {
      cpu_steps = std::min<u64>(cpu_steps, 16);
      gpu_steps = 1;
    }
    const bool shared = choices_->shares_samples;
    program_.cpu_block = cpu_steps * cpu_lanes;
    program_.gpu_block = gpu_steps * (shared ? 1 : 32);
    program_.scratch_bytes = emitter.scratch_bytes;

    std::string& text = program_.unit.source;
    text = "#include \"tombola/plugin.hpp\"\n";
    for (const std::string& header : emitter.headers) {
      if (header.starts_with('/')) {
        plan_->registry->include(header, program_.unit);
      } else {
        text += fmt::format("#include \"{}\"\n", header);
      }
    }
    text += "\nnamespace tombola::generated {\n\n" + emitter.arguments.declaration() +
            "\nstruct Model {\n";
    text += fmt::format("  using Walk = tombola::Walk<Order::{}, on_gpu ? {} : {}>;\n",
                        enumerating_ ? "in_runs" : (shared ? "shared" : "side_by_side"), gpu_steps,
                        cpu_steps);
    text += fmt::format("  static constexpr u64 scratch_bytes = {};\n\n", emitter.scratch_bytes);
    text +=
        "  static TOMBOLA_INLINE void fold(const Arguments& a, const Block& block) {\n    Walk "
        "walk(block);\n";
    text += indented(before_, 4) + indented(emitter.lasting, 4) +
            "    for (; walk.more(); walk.advance()) {\n      Visit visit = walk.visit();\n";
    text += indented(each_step_, 6);
    emitter.root().render_body(text, 6);
    text += indented(end_of_step_, 6) + "    }\n" + indented(after_, 4) + "  }\n\n";
    text += "  static TOMBOLA_INLINE void spill(const u32* shared, u64* words) {\n" +
            indented(spills_, 4) + "  }\n};\n\n";
    text +=
        "}  // namespace tombola::generated\n\nTOMBOLA_ENTRY(tombola::generated::Model, "
        "tombola::generated::Arguments)\n";
    program_.unit.light = program_.cost < 1000 && emitter.stack_bytes == 0;
    program_.unit.hurried = role_ != Role::run;
    program_.arguments = emitter.arguments;
  }

  const Plan* plan_;
  const Choices* choices_;
  Role role_;
  bool enumerating_;
  int first_stage_ = 0;
  Program program_;
  std::vector<std::string> before_;
  std::vector<std::string> each_step_;
  std::vector<std::string> end_of_step_;
  std::vector<std::string> after_;
  std::vector<std::string> spills_;
};

/// Rewrites all the nodes that the kernel is to compute.
void rewrite(Plan& plan, std::vector<Wiring>& wirings, std::optional<NodeId>& log_weight,
             Role role) {
  std::vector<NodeId*> places;
  for (Wiring& wiring : wirings) {
    places.push_back(&wiring.condition);
    for (NodeId& argument : wiring.arguments) places.push_back(&argument);
  }
  if (log_weight) places.push_back(&*log_weight);
  std::vector<NodeId> roots;
  roots.reserve(places.size());
  for (const NodeId* const place : places) {
    roots.push_back(role == Role::pilot ? plan.graph.substitute(*place, plan.sampled_forms)
                                        : *place);
  }
  if (role == Role::run) roots = tabulated(plan.graph, roots);
  for (std::size_t k = 0; k < places.size(); ++k) *places[k] = roots[k];
}

}  // namespace

Program make_program(Plan& plan, std::vector<Wiring> wirings, Role role) {
  std::optional<NodeId> log_weight = role == Role::run ? plan.log_weight : std::nullopt;
  try {
    rewrite(plan, wirings, log_weight, role);
    Choices choices;
    std::optional<Program> unshared;
    for (;;) {
      Writer writer(plan, choices, role);
      Program program = writer.write(wirings, log_weight);
      std::set<NodeId> more = writer.emitter.more_to_store();
      // Threads that share a sample would each hold a copy of every array, so these must be small.
      if (unshared) return more.empty() ? std::move(program) : *std::move(unshared);
      if (!more.empty()) {
        choices.stored.merge(more);
      } else if (writer.emitter.has_long_loop && program.scratch_bytes == 0 && !plan.enumerates()) {
        choices.shares_samples = true;
        unshared = std::move(program);
      } else {
        return program;
      }
    }
  } catch (const BadSize& error) {
    fail({}, "{}", error.cause);
  }
}

}  // namespace tombola
