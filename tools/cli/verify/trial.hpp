// What the rules of `verify` share: small experiments on one call of a plugin, and their verdicts.
#pragma once

#include "core/run/simulation.hpp"

namespace tombola::cli {

struct Verdict {
  enum class Kind { kept, broken, skipped };

  std::string rule;
  Kind kind = Kind::kept;
  std::string detail;
};

/// One call of the plugin under test.
struct Subject {
  const Plugin* plugin;
  std::string call;
  std::vector<Verdict> verdicts;

  /// `trouble` is empty if the rule is kept.
  void judge(std::string rule, std::string trouble);
  void skip(std::string rule, std::string why);

  /// An experiment in which the plugin can be named, and every CALL in `yaml` is the call.
  Experiment experiment(std::string yaml) const;
};

/// The values that some of an experiment's nodes take.
class Trial {
 public:
  Trial(const Subject& subject, const Experiment& experiment);
  Trial(const Subject& subject, const std::string& yaml)
      : Trial(subject, subject.experiment(yaml)) {}

  Plan& plan() { return *plan_; }
  const Variable& variable(const std::string& name) const;
  /// Adds the name's value, or each of its results, to what is recorded.
  Trial& watch(const std::string& name);
  Trial& watch(NodeId node);

  /// A row for each sample, with the items of all that is watched.
  Value rows(u64 first, u64 count);

  /// Judges the rules that hold for every kind of plugin.
  void check_replay_and_devices(Subject& subject);

 private:
  Value rows(Replayer& replayer, u64 first, u64 count) const;
  std::string trouble_in_replay();

  std::unique_ptr<Plan> plan_;
  Device device_;
  Replayer replayer_;
  std::vector<NodeId> nodes_;
};

/// Judges the cases of an input that has some, and its draws against them.
void check_enumeration(Subject& subject);

void verify_sampler(Subject& subject);
void verify_distribution(Subject& subject);
void verify_array_input(Subject& subject);
void verify_function(Subject& subject);

}  // namespace tombola::cli
