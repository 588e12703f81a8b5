// An experiment made ready to compile: every name resolved, every shape known, all data read.
#pragma once

#include "core/estimate/derived.hpp"
#include "core/front/output.hpp"
#include "core/lower/failures.hpp"
#include "core/lower/term.hpp"
#include "core/outside/calls.hpp"
#include "core/plugin/registry.hpp"
#include "core/rare/search.hpp"
#include "core/syntax/experiment.hpp"

namespace tombola {

struct Variable : Named {
  enum class Section { data, inputs, model };

  Section section = Section::data;
  Term term;
  /// For an input: the name of its plugin, and the random node that is its own.
  std::string plugin;
  NodeId source = -1;
  /// For an input whose items are independent of each other and of all else: the node that holds
  /// them, which is a function of `source` alone.
  std::optional<NodeId> independent;
};

struct DataFile {
  std::string name;
  std::string hash;
  /// For a table: the columns that were read, with their kinds, and what became of its rows.
  std::vector<std::string> columns;
  std::size_t rows = 0;
  std::size_t dropped = 0;
};

/// The experiment's `rare`.
struct RareEvent {
  /// The comparison, and a number that is below 0 where it holds.
  NodeId event = -1;
  NodeId margin = -1;
  /// The normal scores of the inputs that the margin reads, and those inputs.
  std::vector<NodeId> scores;
  SteeredInputs inputs;
  /// It stands for a sample's likelihood ratio until the steering is known.
  NodeId ratio = -1;
  NodeId log_ratio = -1;
  /// Randomness for the steering itself: a coordinate, and the first free stream.
  NodeId coordinate = -1;
  u32 stream = 0;

  /// Set once the search is done, with what every kernel then computes in place of those nodes.
  std::optional<Steering> steering;
  std::map<NodeId, NodeId> steered;
};

struct Plan {
  Experiment experiment;
  std::shared_ptr<Registry> registry;
  /// What runs its outside models. It is null for a plan that is only checked.
  Calls* calls = nullptr;
  Graph graph;
  TextCodes texts;

  const Plugin* sampler_plugin = nullptr;
  Prepared sampler;
  Points points = Points::random;
  /// The most samples to take; when enumerating, the number of cases. The search for a rare event
  /// lowers it, since `samples` there counts evaluations.
  u64 samples = 0;
  u32 replicates = 1;
  /// Whether errors, or how they depend on each other, come from the spread of the replicates.
  bool is_replicated = false;
  /// The first dimension of each run of coordinates, and the total.
  std::vector<i64> first_dimensions;
  i64 dimensions = 0;
  /// The log probability of a case, if they are not all equally likely.
  std::optional<NodeId> log_weight;
  std::optional<RareEvent> rare;
  /// How many cases there are; 0 if some input cannot be enumerated.
  long double cases = 0;
  /// What a pilot samples in place of the draws that can only be enumerated.
  std::map<NodeId, NodeId> sampled_forms;
  /// For an input's coordinates, those of a second, independent point.
  std::map<NodeId, NodeId> second_points;

  /// Data, inputs, then the model, each in the file's order.
  std::vector<Variable> variables;
  /// Every reducer, whether it is an output or a part of one, and the outputs that are formulas.
  std::vector<PlannedOutput> outputs;
  std::vector<Derived> formulas;
  std::vector<DataFile> data_files;
  std::vector<Failure> failures;
  std::vector<OutsideModel> outside_models;
  /// Ready to print.
  std::vector<std::string> warnings;

  bool enumerates() const { return points == Points::cases; }
  /// A new run of coordinates, after all the others.
  NodeId more_coordinates(Shape shape);
  void warn(const Position& position, std::string_view cause) {
    warnings.push_back(diagnostic(position, "warning", cause));
  }
};

/// Whether formulas can call this name.
bool is_function(Registry& registry, const std::string& name);

std::unique_ptr<Plan> make_plan(const Experiment& experiment, Calls* calls = nullptr);

}  // namespace tombola
