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

/// "item 2 of sample 17 is 0.25 `first`, and 0.5 `second`"; empty if no more than a share `allowed` of
/// the rows differ by more than `tolerance`, relative to the greater of 1 and their size.
std::string difference(const Value& a, const Value& b, u64 first_sample, std::string_view first,
                       std::string_view second, double tolerance = 0, double allowed = 0);
/// The first item that `fits` refuses, and where; empty if there is none.
std::string first_outside(const Value& rows, u64 first_sample,
                          const std::function<bool(double)>& fits);

/// Pearson's test. Empty unless chance would miss `expected` so widely under once in 10^7 times, when
/// the statistic has been divided by `slack`.
std::string unevenness(const std::vector<double>& counts, const std::vector<double>& expected,
                       std::string_view what, double slack = 1);
/// The same against equal counts.
std::string unevenness(const std::vector<double>& counts, std::string_view what, double slack = 1);

/// Judges the cases of an input that has some, and its draws against them.
void check_enumeration(Subject& subject);

void verify_sampler(Subject& subject);
void verify_distribution(Subject& subject);
void verify_array_input(Subject& subject);
void verify_function(Subject& subject);

}  // namespace tombola::cli
