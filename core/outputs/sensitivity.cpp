// Sobol indices. A sample is two independent points A and B, and for each factor the point that is
// A with that factor from B. With a and b the model at A and B, and d its change at the mixed
// point, the first-order index is E[b d]/V (Saltelli et al. 2010) and the total E[d^2]/2V (Jansen).

#include "core/outputs/archive.hpp"
#include "core/outputs/catalogue.hpp"
#include "core/outputs/moments.hpp"
#include "core/plan/plan.hpp"

namespace tombola {
namespace {

class Sensitivity : public MomentReducer {
 public:
  Sensitivity() = default;
  explicit Sensitivity(const Request& request) {
    Graph& graph = request.graph();
    const Position& position = request.arguments.call().position;
    const NodeId y = gather_items(request, {request.values("y")})[0];
    if (shape.rank != 0)
      fail(position, "sensitivity takes a single number, not {}", shape.described());
    if (request.plan.enumerates())
      fail(position, "sensitivity needs a sampler; it cannot be enumerated");
    if (graph[wiring.condition].varies) {
      fail(request.arguments["where"].position,
           "a condition on the inputs makes them dependent, and Sobol "
           "indices are defined only for independent inputs; truncate the inputs with min= and "
           "max= instead");
    }
    const std::vector<const Variable*> inputs = factors_of(request, y);

    const int loop = graph.new_loop();
    const auto count = static_cast<i64>(factors_.size());
    const NodeId factor = graph.add({.op = Op::step, .loop = loop, .wide = true, .bound = count});
    std::map<NodeId, NodeId> at_b;
    std::map<NodeId, NodeId> mixed;
    i64 first = 0;
    for (const Variable* const input : inputs) {
      const NodeId a = input->independent.value();
      const Shape own = graph[a].shape;
      at_b[a] = graph.substitute(a, {{input->source, second_point(request.plan, *input)}});
      const NodeId numbers =
          graph.map("+", {graph.counting(own.size()), graph.literal(static_cast<double>(first))});
      mixed[a] =
          graph.map("where", {graph.map("==", {factor, graph.reshape(numbers, own)}), at_b[a], a});
      first += own.size();
    }
    const NodeId y_mixed = graph.substitute(y, mixed);
    const NodeId y_b = graph.substitute(y, at_b);
    wiring.items = Shape::vector(count);
    wiring.tally_items = count;
    const Graph::Widened widened(graph);
    const NodeId changes = graph.add({.op = Op::each,
                                      .arguments = {graph.map("-", {y_mixed, y})},
                                      .shape = wiring.items,
                                      .loop = loop});
    wire_moments(request, {y, y_b, changes}, 2, 2);
    pilot_nodes = {y};
  }

  void calibrate(const PilotValues& pilot) override {
    const outputs::Standardising how = standardising_for(pilot[0][0]);
    settings.clear();
    for (i64 k = 0; k < wiring.tally_items; ++k) {
      for (const outputs::Standardising& one : {how, how, {how.scale, 0, 0}}) add_setting(one);
    }
  }

 private:
  /// All sensitivities of a run share one point B.
  static NodeId second_point(Plan& plan, const Variable& input) {
    const auto [found, added] = plan.second_points.emplace(input.source, 0);
    if (added) found->second = plan.more_coordinates(plan.graph[input.source].shape);
    return found->second;
  }

  std::vector<const Variable*> factors_of(const Request& request, NodeId y) {
    const Graph& graph = request.graph();
    const Position& position = request.arguments.call().position;
    std::set<NodeId> sources;
    for (const NodeId id : graph.reachable({y})) {
      if (graph[id].is_random()) sources.insert(id);
    }
    std::vector<const Variable*> inputs;
    for (const Variable& input : request.plan.variables) {
      if (input.section != Variable::Section::inputs) continue;
      const bool is_read = sources.erase(input.source) > 0;
      if (!input.independent) {
        if (!is_read) continue;
        fail(position,
             "Sobol indices are defined only for independent inputs, but '{}' is correlated, "
             "depends on another input, or has items that depend on each other",
             input.name);
      }
      inputs.push_back(&input);
      const Shape own = graph[*input.independent].shape;
      std::array<Labels, 2> names{input.term.axes[0].labels, input.term.axes[1].labels};
      if (!names[0]) names[0] = request.lowering.paired_labels(input.term.node);
      for (i64 i = 0; i < own.size(); ++i) {
        factors_.push_back(own.rank == 0
                               ? input.name
                               : fmt::format("{}[{}]", input.name, place_name(own, names, i)));
        // The model may read only some items of a vector.
        surely_read_.push_back(is_read && own.rank == 0 ? 1 : 0);
      }
    }
    if (!sources.empty() || inputs.empty()) {
      fail(position,
           "Sobol indices need all that is random to be independent inputs, and a function's own "
           "random numbers are not");
    }
    return inputs;
  }

  void exchange(Archive& archive) override {
    MomentReducer::exchange(archive);
    archive("factors", factors_);
    archive("surely_read", surely_read_);
  }

  std::string estimate_name(std::size_t k, std::size_t /*count*/) const override {
    return factors_[k % factors_.size()];
  }

  /// The indices divide by the model's variance, and rest on the samples that the factor changed.
  Doubt doubt_of(const MomentSums& sums, i64 factor) const {
    if (!(sums.variance(0) + sums.variance(1) > 0)) return Doubt::no_spread;
    if (sums.variance(2) == 0) return surely_read_[factor] != 0 ? Doubt::few_samples : Doubt::none;
    return std::max(sums.doubt(0, TailWeight::high), sums.doubt(2, TailWeight::low));
  }

  void estimate(const Evidence& evidence, Result& result) const override {
    std::vector<Estimate> first;
    std::vector<Estimate> total;
    for (i64 k = 0; k < wiring.tally_items; ++k) {
      const MomentSums sums = sums_of(evidence, k);
      const Polynomial b = sums.deviation(1);
      const Polynomial spread = (sums.deviation(0) * sums.deviation(0) + b * b) * 0.5;
      const long double variance = (sums.variance(0) + sums.variance(1)) / 2;
      const auto index = [&](const Polynomial& part) {
        if (!(variance > 0)) return unknown_estimate();
        const long double value = sums.mean(part) / variance;
        Estimate found = sums.estimate(value, (part - spread * value) * (1 / variance));
        // An input that the model does not read has indices of exactly zero.
        found.trusted = found.trusted || (found.std_error == 0 && sums.used() >= 1024);
        return found;
      };
      first.push_back(index(b * sums.deviation(2)));
      const Polynomial change = sums.deviation(2) + sums.mean_of(2);
      total.push_back(index(change * change * 0.5));
      first.back().doubt = doubt_of(sums, k);
    }
    const Dimensions dimensions{{"input", factors_.size()}};
    result.add("inputs", dimensions, factors_);
    for (const auto& [field, estimates] : {std::pair("first", &first), {"total", &total}}) {
      std::vector<double> values;
      std::vector<double> errors;
      for (const Estimate& one : *estimates) {
        values.push_back(one.value);
        errors.push_back(one.std_error);
        result.estimates.push_back(one);
      }
      result.add(field, dimensions, std::move(values));
      result.add(std::string(field) + "_std_error", dimensions, std::move(errors));
    }
  }

  std::vector<std::string> factors_;
  std::vector<u64> surely_read_;
};

}  // namespace

std::unique_ptr<Reducer> make_sensitivity(const Request* request) {
  return make<Sensitivity>(request);
}

}  // namespace tombola
