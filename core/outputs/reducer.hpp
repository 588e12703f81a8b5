// The host's side of an output: how it is wired, what it learns from the pilot, and its estimate.
#pragma once

#include "core/formula/arguments.hpp"
#include "core/formula/lowering.hpp"
#include "core/outputs/evidence.hpp"

namespace tombola {

class Archive;
struct Plan;

/// For each variable and item, the pilot's values in the samples where the condition held and every
/// variable was finite. If it never held, those from any sample.
using PilotValues = std::vector<std::vector<std::vector<double>>>;

/// An entry of `outputs`, while its reducer is made.
struct Request {
  Plan& plan;
  Lowering& lowering;
  const Arguments& arguments;

  Graph& graph() const { return lowering.graph(); }
  /// An argument that is numbers, of the same length in every sample.
  Term values(const std::string& parameter) const;
  /// One that is known before the run.
  Value constant(const std::string& parameter) const;
  /// Probabilities from 0 to 1.
  Value probabilities(const std::string& parameter) const;
};

class Reducer {
 public:
  Reducer() = default;
  Reducer(const Reducer&) = delete;
  Reducer& operator=(const Reducer&) = delete;
  virtual ~Reducer() = default;

  /// Sets `settings` from the pilot's values of `pilot_nodes`, if there are any.
  virtual void calibrate(const PilotValues& /*pilot*/) {}
  /// Lists the members that `result` needs.
  virtual void exchange(Archive& archive);
  /// With the fields that every output has.
  Result result(const Evidence& evidence) const;

  std::string name;
  std::string kind;
  /// Of what it reduces.
  Shape shape;
  Wiring wiring;
  /// All of one shape, and the condition broadcast to that shape.
  std::vector<NodeId> pilot_nodes;
  NodeId pilot_condition = -1;
  std::vector<double> settings;
  bool has_error_bar = false;
  /// Its estimates are constant by construction where the items of these all are.
  std::vector<NodeId> subjects;
  /// The items that the pilot has shown to be so, ascending.
  std::vector<u64> constant_items;
  /// For a test: a vector of a few statistics whose distributions are worth plotting, and their
  /// observed values.
  NodeId null_statistics = -1;
  std::vector<double> null_observed;

 protected:
  /// Pairs the arguments with `where=`, item by item, and sets the wiring's items and condition.
  /// Returns the arguments' nodes, broadcast to those items.
  std::vector<NodeId> gather_items(const Request& request, const std::vector<Term>& terms);
  void wire(std::string_view header, std::string type, int counts, int sums);
  /// Counts, for each item of the tally, the samples that meet each of so many conditions.
  void wire_hits(int conditions);

  virtual void estimate(const Evidence& evidence, Result& result) const = 0;
  /// Adds a warning for each doubt. `result` does so for the estimates that a result holds.
  void warn_of(const std::vector<Estimate>& estimates, Result& result) const;
  /// What to call estimate `k` of `count` in a warning.
  virtual std::string estimate_name(std::size_t k, std::size_t count) const;
  /// How many samples an item used.
  virtual u64 used(const Evidence& evidence, i64 item) const;

  i64 item_count() const { return shape.size(); }
  Dimensions item_dimensions() const;
  bool is_constant(i64 item) const;

  std::array<Labels, 2> labels;
  /// Whether cases have unequal probabilities.
  bool weighted = false;

 private:
  /// Where the tally's items are not the results', the one with the most invalid samples.
  i64 tally_item(const Evidence& evidence, i64 item) const;
};

/// An item's labels or positions, as in "steel" or "2, 0"; empty for a single value.
std::string place_name(Shape shape, const std::array<Labels, 2>& labels, i64 item);

/// The dimensions of an array of this shape; `prefix` keeps those of different arrays apart.
Dimensions dimensions_of(Shape shape, const std::string& prefix = "");

}  // namespace tombola
