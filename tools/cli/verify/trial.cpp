#include "tools/cli/verify/trial.hpp"

#include <algorithm>
#include <cmath>

#include "core/backend/cuda/cuda.hpp"
#include "core/formats/json_value.hpp"
#include "core/support/text.hpp"
#include "tools/cli/verify/comparisons.hpp"

namespace tombola::cli {
namespace {

constexpr u64 compared_samples = 2048;

Value part_of(const Value& rows, u64 first, u64 count) {
  const auto start = rows.items.begin() + static_cast<i64>(first) * rows.shape.columns;
  return {Shape::matrix(static_cast<i64>(count), rows.shape.columns),
          {start, start + static_cast<i64>(count) * rows.shape.columns}};
}

}  // namespace

void Subject::judge(std::string rule, std::string trouble) {
  verdicts.push_back({std::move(rule),
                      trouble.empty() ? Verdict::Kind::kept : Verdict::Kind::broken,
                      std::move(trouble)});
}

void Subject::skip(std::string rule, std::string why) {
  verdicts.push_back({std::move(rule), Verdict::Kind::skipped, std::move(why)});
}

Experiment Subject::experiment(std::string yaml) const {
  for (std::size_t at = yaml.find("CALL"); at != std::string::npos;
       at = yaml.find("CALL", at + call.size()))
    yaml.replace(at, 4, call);
  if (!plugin->built_in) yaml += fmt::format("plugins: [{}]\n", json_text(plugin->source->name));
  return parse_experiment(std::move(yaml), "verify");
}

Trial::Trial(const Subject& subject, const Experiment& experiment)
    : plan_(make_plan(experiment)),
      device_(choose_device(subject.plugin->has_trait("gpu_only") ? "gpu" : "cpu", 0)),
      replayer_(*plan_, device_) {}

const Variable& Trial::variable(const std::string& name) const {
  return *std::ranges::find(plan_->variables, name, &Variable::name);
}

Trial& Trial::watch(NodeId node) {
  nodes_.push_back(node);
  return *this;
}

Trial& Trial::watch(const std::string& name) {
  const Term& term = variable(name).term;
  if (!term.record) return watch(term.node);
  for (const std::string& field : term.record->names()) watch(term.record->field(field, {}).node);
  return *this;
}

Value Trial::rows(u64 first, u64 count) { return rows(replayer_, first, count); }

Value Trial::rows(Replayer& replayer, u64 first, u64 count) const {
  const Recording parts = replayer.replay(nodes_, first, count);
  Value all{Shape::matrix(static_cast<i64>(count), 0), {}};
  for (const Value& part : parts) all.shape.columns += part.shape.columns;
  for (i64 row = 0; row < all.shape.rows; ++row) {
    for (const Value& part : parts) {
      const auto start = part.items.begin() + row * part.shape.columns;
      all.items.insert(all.items.end(), start, start + part.shape.columns);
    }
  }
  return all;
}

std::string Trial::trouble_in_replay() {
  const Value forwards = rows(0, compared_samples);
  for (u64 end = compared_samples, count = 1; end > 0; end -= count) {
    count = std::min(end, 2 * count + 1);
    std::string trouble =
        difference(part_of(forwards, end - count, count), rows(end - count, count), end - count,
                   "at first", "when it is replayed");
    if (!trouble.empty()) return trouble + "; keep nothing from one call to the next";
  }
  return "";
}

void Trial::check_replay_and_devices(Subject& subject) {
  subject.judge("replay in any order", trouble_in_replay());
  const std::string rule = "CPU against GPU";
  if (device_.gpu) return subject.skip(rule, "it runs only on a GPU");
  try {
    if (!plan_->registry->libraries().empty())
      return subject.skip(rule, "it links with a library, which only a CPU can call");
    if (const Device gpu = choose_device("auto", 0); gpu.gpu) {
      // Their libraries round differently, which now and then sends a sample down another branch.
      Replayer there(*plan_, gpu);
      return subject.judge(
          rule, difference(rows(0, compared_samples), rows(there, 0, compared_samples), 0,
                           "on the CPU", "on the GPU", 1e-9, 0.001));
    }
    if (!nvrtc_version()) return subject.skip(rule, "there is no GPU, and no NVRTC");
    compile_for_gpu(Recorder(*plan_, nodes_, Role::replay, 1).kernel().unit, {80, 0});
    subject.skip(rule, "there is no GPU, but it compiles for one");
  } catch (const Error& error) {
    if (error.status() != ExitStatus::wrong_input) throw;
    subject.judge(rule, error.cause());
  }
}

}  // namespace tombola::cli
