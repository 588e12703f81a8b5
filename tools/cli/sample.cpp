#include <cmath>
#include <nlohmann/json.hpp>

#include "core/formats/csv_export.hpp"
#include "core/formats/json_value.hpp"
#include "core/run/rare_search.hpp"
#include "core/run/simulation.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"

namespace tombola::cli {
namespace {

constexpr i64 most_shown = 1 << 24;

struct Shown {
  std::string name;
  Term term;
  Shape shape;
  /// Its place among the recorded nodes; the masks of its axes follow it.
  std::size_t node;
};

class Samples {
 public:
  explicit Samples(Plan& plan) : plan_(&plan) {
    for (const Variable& variable : plan.variables) {
      if (variable.section == Variable::Section::data) continue;
      if (!variable.term.record) add(variable.name, variable.term);
      if (!variable.term.record) continue;
      for (const std::string& field : variable.term.record->names())
        add(field.empty() ? variable.name : variable.name + "." + field,
            variable.term.record->field(field, {}));
    }
  }

  const std::vector<NodeId>& nodes() const { return nodes_; }
  i64 width() const { return width_; }

  std::string csv_header() const {
    std::string line = "sample";
    for (const Shown& one : shown_) {
      const auto along = [&](int axis, i64 k) {
        return one.term.axes[axis].labels ? one.term.axes[axis].labels->at(k) : std::to_string(k);
      };
      for (i64 at = 0; at < one.shape.size(); ++at) {
        std::string place = along(0, at / one.shape.columns);
        if (one.shape.rank == 2) place += " " + along(1, at % one.shape.columns);
        line +=
            "," + csv_text(one.shape.rank == 0 ? one.name : fmt::format("{}[{}]", one.name, place));
      }
    }
    return line + "\n";
  }

  /// What a selection leaves out is an empty cell.
  std::string csv_row(const Recording& values, i64 row, u64 sample) const {
    std::string line = std::to_string(sample);
    for (const Shown& one : shown_) {
      for (i64 at = 0; at < one.shape.size(); ++at) {
        const double x = values[one.node].items[row * one.shape.size() + at];
        line += ',';
        if (!selected(one, values, row, 0, at / one.shape.columns) ||
            !selected(one, values, row, 1, at % one.shape.columns))
          continue;
        line += one.term.is_text() ? csv_text(plan_->texts.text(x)) : number_text(x);
      }
    }
    return line + "\n";
  }

  /// Adds one sample to each name's array.
  void add_json(const Recording& values, i64 row, std::vector<PackedArray>& arrays) const {
    arrays.resize(shown_.size());
    for (std::size_t k = 0; k < shown_.size(); ++k)
      arrays[k].push_back(json_value(shown_[k], values, row));
  }

  /// Makes an object with each name's array.
  Json json_object(std::vector<PackedArray> arrays) const {
    Json object = Json::object();
    // A growing object copies its members, and these may be large.
    object.get_ref<Json::object_t&>().reserve(shown_.size());
    for (std::size_t k = 0; k < shown_.size(); ++k)
      object[shown_[k].name] = std::move(arrays[k]).finish();
    return object;
  }

 private:
  void add(const std::string& name, const Term& term) {
    const Shape shape = plan_->graph[term.node].shape;
    if (shape.size() > most_shown)
      tell(diagnostic(
          {}, "warning",
          fmt::format("'{}' is {}, which is too large to show", name, shape.described())));
    if (shape.size() > most_shown || shape.size() == 0) return;
    shown_.push_back({name, term, shape, nodes_.size()});
    nodes_.push_back(term.node);
    for (const Axis& axis : term.axes) {
      if (axis.mask) nodes_.push_back(*axis.mask);
    }
    width_ += shape.size();
  }

  static bool selected(const Shown& one, const Recording& values, i64 row, int axis, i64 k) {
    if (!one.term.axes[axis].mask) return true;
    const Value& mask = values[one.node + (axis == 1 && one.term.axes[0].mask ? 2 : 1)];
    return mask.items[row * mask.shape.columns + k] != 0;
  }

  Json json_item(const Shown& one, double x) const {
    if (std::isnan(x)) return nullptr;
    if (one.term.is_text()) return plan_->texts.text(x);
    if (plan_->graph[one.term.node].is_boolean()) return x != 0;
    return x;
  }

  /// Returns a name's value in one sample, without the items that a selection leaves out.
  Json json_value(const Shown& one, const Recording& values, i64 row) const {
    const auto item = [&](i64 i, i64 j) {
      return json_item(one,
                       values[one.node].items[(row * one.shape.rows + i) * one.shape.columns + j]);
    };
    const auto along = [&](int axis, i64 size, const auto& part) {
      PackedArray array;
      for (i64 k = 0; k < size; ++k) {
        if (selected(one, values, row, axis, k)) array.push_back(part(k));
      }
      return std::move(array).finish();
    };
    if (one.shape.rank == 0) return item(0, 0);
    return along(0, one.shape.rows, [&](i64 i) {
      if (one.shape.rank == 1) return item(i, 0);
      return along(1, one.shape.columns, [&](i64 j) { return item(i, j); });
    });
  }

  const Plan* plan_;
  std::vector<Shown> shown_;
  std::vector<NodeId> nodes_;
  i64 width_ = 1;
};

}  // namespace

int sample_command(const Options& options) {
  const u64 start = whole_option("--start", options.start);
  u64 count = whole_option("--count", options.count);
  if (count == 0) fail({}, "--count must be at least 1");
  Calls calls(Dispatcher(choose_device("cpu", 0).threads));
  const std::unique_ptr<Plan> plan =
      make_plan(read_experiment(options.file, options.overrides), &calls);
  for (const std::string& warning : plan->warnings) tell(warning);
  if (plan->rare)
    tell(diagnostic(
        {}, "warning",
        "under rare, samples are steered towards the event; for plain ones, add --set rare="));
  if (plan->enumerates() && start >= plan->samples) {
    fail({}, "--start is {}, but there are only {}, counted from 0", start,
         counted(plan->samples, "case"));
  }
  count = std::min(count - 1, (plan->enumerates() ? plan->samples - 1 : UINT64_MAX) - start) + 1;

  const Samples samples(*plan);
  const u64 batch = std::clamp<u64>((1 << 20) / samples.width(), 1, 1 << 14);
  // Printing samples takes longer than drawing them, so a GPU would never repay its start.
  const bool is_for_cpu = options.device == "auto" && !plan->sampler_plugin->has_trait("gpu_only");
  Device device = choose_device(is_for_cpu ? "cpu" : options.device, 0);
  std::optional<Replayer> replayer;
  Recording values;
  const auto replay_first_batch = [&] {
    if (!device.gpu_problem.empty()) tell(device.warning());
    // These are the samples of a run, so its search is repeated.
    if (plan->rare && !plan->rare->steering) steer(*plan, device);
    values = replayer.emplace(*plan, device).replay(samples.nodes(), start, std::min(batch, count));
  };
  if (!try_device(device, replay_first_batch)) replay_first_batch();
  std::vector<PackedArray> arrays;
  for (u64 done = 0; done < count; done += std::min(batch, count - done)) {
    const u64 rows = std::min(batch, count - done);
    if (done > 0) values = replayer->replay(samples.nodes(), start + done, rows);
    std::string text = done == 0 && !options.json ? samples.csv_header() : "";
    for (i64 row = 0; row < static_cast<i64>(rows); ++row) {
      if (options.json) samples.add_json(values, row, arrays);
      if (!options.json) text += samples.csv_row(values, row, start + done + row);
    }
    print(text);
  }
  if (options.json) print(dump_json(samples.json_object(std::move(arrays))) + "\n");
  return 0;
}

}  // namespace tombola::cli
