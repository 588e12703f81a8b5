// Turns formulas into terms of the graph, checking shapes, labels and the natural mistakes.
#pragma once

#include "core/lower/failures.hpp"
#include "core/lower/term.hpp"
#include "core/syntax/entry.hpp"

namespace tombola {

/// What the experiment adds to the language: its names, its files and its plugins.
class Environment {
 public:
  Environment() = default;
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  virtual ~Environment() = default;

  virtual std::optional<Term> lookup(const std::string& name) = 0;
  virtual std::optional<Term> call(const Formula& call) = 0;
  virtual std::vector<std::string> names() const = 0;
  virtual std::vector<std::string> function_names() const = 0;
  /// Fails with advice if the unknown name or function has a meaning elsewhere.
  virtual void refuse_misplaced(const Formula& unknown) const = 0;
};

using Bindings = std::map<std::string, Term>;

struct LoopEntry {
  std::string name;
  const Formula* call;
};

/// What the names in a formula mean, and where it stands.
struct Scope {
  Bindings bindings;
  /// For the formulas of a solver: the user's formula, which they call as `f`.
  std::function<Term(const Formula& call)> solved;
  /// Whether it is a formula of tombola's own or of a plugin, which sees nothing of the experiment.
  bool in_manifest = false;
  /// The counters of the loops, and the serials of the calls of functions, that it stands in.
  std::vector<NodeId> counters;
  std::vector<u64> calls;
  /// Whether it stands in a `repeat`, where a call of an input is a fresh draw.
  bool may_draw = false;
};

/// A value whose effect no node records, such as a length. No derivative can pass through it.
struct FixedValue {
  NodeId node;
  Position position;
  /// What it is, as in "the size".
  std::string what;
};

class Lowering {
 public:
  Lowering(Graph& graph, TextCodes& texts, Environment& environment)
      : environment(&environment), graph_(&graph), texts_(&texts) {}

  Graph& graph() const { return *graph_; }
  TextCodes& texts() const { return *texts_; }
  const Node& node(const Term& term) const { return (*graph_)[term.node]; }
  Shape shape(const Term& term) const { return node(term).shape; }

  Term lower(const Formula& formula);
  /// These fail unless the formula gives an array; an array of numbers; one whose length is the
  /// same in every sample; one known before the run; one whole number of that kind.
  Term array(const Formula& formula);
  Term numbers(const Formula& formula);
  Term whole_array(const Formula& formula, std::string_view what);
  Term constant(const Formula& formula, std::string_view what);
  i64 whole_number(const Formula& formula, std::string_view what, double least, double most);
  /// Both `numbers` and `whole_array`.
  Term numeric_array(const Formula& formula, std::string_view what);
  /// `constant` also lists the value among the `fixed`. This is for one that derivatives may ignore,
  /// or whose effect the caller records itself.
  Term known(const Formula& formula, std::string_view what);
  void note_fixed(NodeId id, const Position& position, std::string_view what);
  /// Where a node that a derivative may pass through was written.
  Position origin_of(NodeId id) const;
  /// Puts the nodes that have no origin yet down to this position.
  void note_origin(const Position& position);

  /// A formula from a plugin's manifest. It sees `bindings` alone, may call the helpers of
  /// manifests, and keeps double precision.
  Term lower_manifest(std::string_view text, const Bindings& bindings, const Position& position);
  bool in_manifest() const { return scope.in_manifest; }
  bool is_bound(const std::string& name) const { return scope.bindings.contains(name); }
  /// Whether the name has a meaning here.
  bool knows(const std::string& name) const {
    return is_bound(name) || (!scope.in_manifest && environment->lookup(name));
  }

  /// Makes something in another scope.
  template <class F> auto within(Scope other, const F& make) {
    std::swap(scope, other);
    auto made = make();
    scope = std::move(other);
    return made;
  }

  /// Calls of `each` that may read each other's earlier items.
  std::vector<Term> lower_loop(const std::vector<LoopEntry>& entries);

  Term apply(const Function& function, const std::vector<Term>& arguments,
             const Position& position);
  Term text(const std::vector<std::string>& texts, Shape shape);
  /// The axis that two operands share. An axis of length 1 gives way.
  Axis pair_axes(const Term& a, int a_axis, const Term& b, int b_axis, const Position& position);
  /// The labels that the node's items were paired with, if any were.
  Labels paired_labels(NodeId id) const;

  Environment* environment;
  Scope scope;
  /// In a loop that can stop: whether this sample is still in it.
  std::optional<NodeId> running;
  /// Inputs that can only be 0 or 1.
  std::set<NodeId> binary_inputs;
  /// A function that gives NaN when it fails adds the reason here.
  std::vector<Failure> failures;
  /// Ready to print.
  std::set<std::string> warnings;
  /// Those that may depend on a parameter.
  std::vector<FixedValue> fixed;

 private:
  /// An entry of a loop that is being lowered.
  struct Recurrence {
    const Formula* call;
    bool begun = false;
    std::optional<Term> item;
    /// The states that hold all its items so far, and its items of 1, 2... steps ago.
    NodeId history;
    std::vector<NodeId> lags;
  };

  struct OpenLoop {
    /// Its own counter is the last.
    Scope scope;
    std::vector<Recurrence> entries;
    int slots = 0;
  };

  Term dispatch(const Formula& formula);
  Term name(const Formula& formula);
  Term vector(const Formula& formula);
  Term operation(const Formula& formula);
  Term range(const Formula& formula);
  Term equality(const Term& a, const Term& b, const Position& position);
  Term call(const Formula& formula);
  Term index(const Formula& formula);
  Term loop_item(OpenLoop& loop, Recurrence& entry);
  NodeId lag(OpenLoop& loop, Recurrence& entry, std::size_t distance);
  std::optional<Term> earlier_item(const Node& history, NodeId index);
  void note_pairing(NodeId id, const Labels& labels);

  Graph* graph_;
  TextCodes* texts_;
  /// How deep the formula in hand is, and how many have been lowered inside calls of functions.
  int depth_ = 0;
  int inlined_ = 0;
  /// By region.
  std::map<int, OpenLoop> loops_;
  std::map<NodeId, Labels> paired_labels_;
  std::map<std::string, NodeId> labels_;
  /// By the number of nodes that there were once a formula had been lowered.
  std::map<NodeId, Position> origins_;
};

}  // namespace tombola
