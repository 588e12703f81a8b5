#include "core/plan/program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/formula/leading_items.hpp"
#include "core/formula/tabulate.hpp"
#include "core/plan/emitter.hpp"
#include "core/plan/stepping.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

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

/// A case's log probability, and the least that is worth computing a weight from.
struct Weights {
  NodeId log_weight;
  NodeId least;
};

/// All the cases below `least` together come to under 2^-60 of any share that is reported, or
/// else their probabilities are not normal numbers.
Weights weights_of(Plan& plan, const std::vector<Wiring>& wirings) {
  double share = 0;
  for (const Wiring& wiring : wirings) share = std::min(share, wiring.least_log_share);
  const double least = share - static_cast<double>(std::log(plan.cases * 0x1p60L));
  return {*plan.log_weight, plan.graph.data({{}, {std::max(least, -707.0)}})};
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

  Program write(const std::vector<Wiring>& wirings, std::optional<Weights> weights) {
    program_.layout = Layout(wirings, role_ == Role::pilot ? 1 : plan_->replicates);
    const Stepping stepping = enumerating_ ? write_stepping(*plan_, emitter) : Stepping();
    before_ = stepping.start;
    if (weights) write_weights(*weights);
    for (std::size_t k = 0; k < wirings.size(); ++k) write_output(wirings[k], k);
    if (emitter.uses_coordinates) write_sampler();
    place_step(stepping.step);
    assemble();
    return std::move(program_);
  }

  Emitter emitter;

 private:
  void write_weights(const Weights& weights) {
    const auto wide = [&](NodeId id) {
      return Emitter::as(emitter.operand(id, {}, emitter.origin()), Code::Type::wide);
    };
    const std::string log_weight = wide(weights.log_weight);
    first_stage_ = emitter.stage_of(weights.log_weight);
    emitter.root().add(first_stage_,
                       fmt::format("visit.weigh({}, {});", log_weight, wide(weights.least)), 25);
  }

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
        Emitter::as(emitter.operand(wiring.condition, wiring.items, place), Code::Type::truth)};
    for (const NodeId argument : wiring.arguments) {
      parts.push_back(Emitter::as(emitter.operand(argument, wiring.items, place),
                                  wiring.takes_truths ? Code::Type::truth : Code::Type::wide));
    }
    place.i.scope->add(stage, fmt::format("output{}.add({});", k, joined(parts)), wiring.cost);
    emitter.root().at_end(fmt::format("output{}.finish_sample(visit);", k));
    after_.push_back(fmt::format("output{}.flush();", k));
  }

  void write_sampler() {
    const Prepared& sampler = plan_->sampler;
    if (role_ == Role::pilot) {
      each_step_.emplace_back(
          "RandomCoordinates point(block.seed, pilot_streams, visit.sample());");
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

  /// The step comes as soon as the last case has been read, so that a processor can work out where
  /// its branches lead while it is still busy with that case.
  void place_step(const std::vector<std::string>& step) {
    int stage = 0;
    for (const Arrangement& one : plan_->arrangements)
      stage = std::max(stage, emitter.root().stage_after(Emitter::cells_of(one)));
    emitter.root().add_first(stage, step);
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
    text += "    }\n" + indented(after_, 4) + "  }\n\n";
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
  std::vector<std::string> after_;
  std::vector<std::string> spills_;
};

/// Rewrites all the nodes that the kernel is to compute.
void rewrite(Plan& plan, std::vector<Wiring>& wirings, std::optional<Weights>& weights, Role role) {
  std::vector<NodeId*> places;
  for (Wiring& wiring : wirings) {
    places.push_back(&wiring.condition);
    for (NodeId& argument : wiring.arguments) places.push_back(&argument);
  }
  if (weights) places.push_back(&weights->log_weight);
  std::vector<NodeId> roots;
  roots.reserve(places.size());
  for (const NodeId* const place : places) {
    roots.push_back(role == Role::pilot ? plan.graph.substitute(*place, plan.sampled_forms)
                                        : *place);
  }
  if (role != Role::pilot && plan.enumerates() && !plan.arrangements.empty()) {
    const Arrangement& fastest = plan.arrangements.back();
    roots = with_leading_terms_held(plan.graph, roots, fastest.draw, fastest.setup.fast.leading);
  }
  if (role == Role::run) roots = tabulated(plan.graph, roots);
  for (std::size_t k = 0; k < places.size(); ++k) *places[k] = roots[k];
}

}  // namespace

Program make_program(Plan& plan, std::vector<Wiring> wirings, Role role) {
  std::optional<Weights> weights;
  if (role == Role::run && plan.log_weight) weights = weights_of(plan, wirings);
  try {
    rewrite(plan, wirings, weights, role);
    Choices choices;
    std::optional<Program> unshared;
    for (;;) {
      Writer writer(plan, choices, role);
      Program program = writer.write(wirings, weights);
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
