#include "core/plan/stepping.hpp"

namespace tombola {
namespace {

using Lines = std::vector<std::string>;

void add_lane_loop(Lines& lines, std::string_view guard, const Lines& body) {
  lines.push_back(fmt::format("{}for (int lane = 0; lane < lane_count; ++lane) {{", guard));
  for (const std::string& line : body) lines.push_back("  " + line);
  lines.emplace_back("}");
}

}  // namespace

Stepping write_stepping(const Plan& plan, Emitter& emitter) {
  Stepping stepping;
  Lines unranking{
      "u64 rank = lesser(lane_of(walk.visit().point(), lane), block.first_point + (block.points - "
      "1));"};
  // For one lane, which leaves by `continue` once some input has had a next case.
  Lines carrying;
  for (auto one = plan.arrangements.rbegin(); one != plan.arrangements.rend(); ++one) {
    stepping.start.push_back(emitter.declare_cells(*one));
    const std::string cells = Emitter::cells_of(*one);
    const std::string items = fmt::format("Items(lane_start({}, lane))", cells);
    const auto call = [&](std::string_view function, const std::string& leading) {
      return fmt::format("{}::{}({})", one->implementation, function,
                         emitter.arguments.call_arguments(plan.graph, *one, leading));
    };
    const auto [table, cases] = emitter.arguments.reserve_table();
    emitter.arguments.fill(table, {from_bits(static_cast<u64>(one->setup.cases))});
    const std::string count = fmt::format("bits_of({}[0])", cases);
    const std::string digit = cells + "_rank[lane]";
    stepping.start.push_back(fmt::format("u64 {}_rank[lane_count];", cells));
    unranking.push_back(fmt::format("{} = rank % {};", digit, count));
    unranking.push_back(fmt::format("rank /= {};", count));
    unranking.push_back(call("unrank", digit + ", " + items) + ";");

    if (!one->has_next) {
      carrying.push_back(fmt::format("{0} = ({0} + 1) % {1};", digit, count));
      carrying.push_back(call("unrank", digit + ", " + items) + ";");
      carrying.push_back(fmt::format("if ({} != 0) continue;", digit));
      continue;
    }
    if (!one->setup.fast.steps_lanes) {
      carrying.push_back(fmt::format("if ({}) continue;", call("next", items)));
    } else if (carrying.empty()) {
      stepping.step.push_back(fmt::format("const Mask moved = {};", call("next", cells)));
      carrying.emplace_back("if (lane_of(moved, lane)) continue;");
    } else {
      carrying.push_back(
          fmt::format("if (step_lane<{}>({}, lane, [&](Wide* x) {{ return {}; }})) continue;",
                      one->setup.size, cells, call("next", "x")));
    }
    carrying.push_back(call("unrank", "0, " + items) + ";");
  }
  add_lane_loop(stepping.start, "", unranking);
  add_lane_loop(stepping.step, stepping.step.empty() ? "" : "if (!all(moved)) ", carrying);
  return stepping;
}

}  // namespace tombola
