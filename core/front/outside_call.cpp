#include "core/front/outside_call.hpp"

#include "core/lower/entries.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

Shape shape_of_length(i64 length) { return length == 0 ? Shape() : Shape::vector(length); }

/// The results of one call. A command lists its own. What a function of the calling program returns
/// is not known until it runs, so its results are those that the experiment reads.
class OutsideResults : public Record {
 public:
  OutsideResults(Plan& plan, int number, std::vector<NodeId> arguments)
      : plan_(&plan), number_(number), arguments_(std::move(arguments)) {}

  Term field(const std::string& name, const Position& position) override {
    OutsideModel& model = this->model();
    const std::vector<std::string> known = names();
    const auto place = static_cast<std::size_t>(std::ranges::find(known, name) - known.begin());
    if (place < known.size()) return result(place);
    if (!model.is_supplied())
      fail(position, "there is no '{}' in {}{}", printable(name), described(),
           suggestion(name, known, "results"));
    Shape shape;
    for (const auto& [declared, length] : model.command.results) {
      if (declared == name || (name.empty() && model.command.results.size() == 1))
        shape = shape_of_length(length);
    }
    model.results.push_back({name, shape});
    return result(place);
  }
  std::optional<Term> as_array() override {
    if (model().is_supplied() && model().command.results.size() < 2) return field("", {});
    return model().results.size() == 1 && !model().is_supplied() ? std::optional(result(0))
                                                                 : std::nullopt;
  }
  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    for (const Port& port : model().results) names.push_back(port.name);
    return names;
  }
  std::string described() const override { return "the results of " + model().name; }

 private:
  OutsideModel& model() const { return plan_->outside_models[number_]; }

  Term result(std::size_t place) const {
    const Port& port = model().results[place];
    const i64 first = width_of(std::span(model().results).first(place));
    const i64 size = port.shape.size();
    // The host needs this for an observed statistic. A plan that is only checked makes do with ones.
    const auto evaluate = [plan = plan_, number = number_, first,
                           size](std::span<const SharedValue> operands) {
      if (plan->calls == nullptr) return std::vector<double>(size, 1);
      std::vector<double> row;
      for (const SharedValue& operand : operands)
        row.insert(row.end(), operand->items.begin(), operand->items.end());
      const std::vector<double> all =
          plan->calls->results(plan->outside_models[number], row, Calls::Use::again);
      return std::vector(all.begin() + first, all.begin() + first + size);
    };
    Graph& graph = plan_->graph;
    const Function& function =
        graph.own_once({.name = model().name,
                        .spelling = fmt::format("outside {} {}", number_, place),
                        .header = "outside",
                        .shape = {.result_sizes = {size}},
                        .evaluate_call = evaluate,
                        .outside_model = number_,
                        .outside_column = first});
    const NodeId items = graph.call(function, arguments_, 0);
    return {graph.narrow(port.shape.rank == 0 ? graph.column_of(items, 0) : items)};
  }

  Plan* plan_;
  int number_;
  std::vector<NodeId> arguments_;
};

/// Calls whose arguments have the same names and shapes share a model.
int model_number(Plan& plan, const Entry* entry, const Formula& call, std::vector<Port> arguments) {
  std::vector<OutsideModel>& models = plan.outside_models;
  for (int k = 0; k < std::ssize(models); ++k) {
    if (models[k].name == call.text && models[k].arguments == arguments) return k;
  }
  OutsideModel& model = models.emplace_back(
      OutsideModel{.name = call.text,
                   .position = entry != nullptr ? entry->position : call.position,
                   .arguments = std::move(arguments)});
  if (entry != nullptr && entry->command) model.command = *entry->command;
  if (plan.experiment.supplies(call.text)) {
    model.command.words.clear();
  } else {
    model.folder = std::filesystem::absolute(plan.experiment.resolve(".", model.position));
    for (const auto& [name, length] : model.command.results)
      model.results.push_back({name, shape_of_length(length)});
    if (model.results.empty()) model.results.emplace_back();
  }
  return static_cast<int>(models.size()) - 1;
}

}  // namespace

Term call_outside_model(Planning& planning, const Entry* entry, const Formula& call) {
  Lowering& lowering = *planning.lowering;
  Plan& plan = *planning.plan;
  std::vector<Port> ports;
  std::vector<NodeId> nodes;
  const auto add = [&](const std::string& name, const Formula& argument) {
    const NodeId id = nodes.emplace_back(
        lowering.numeric_array(argument, "an argument of an outside model").node);
    ports.push_back({name, plan.graph[id].shape});
    if (!lowering.scope.counters.empty() || !plan.graph[id].regions.empty())
      fail(call.position,
           "{} is an outside model, so it cannot be called inside a loop or a solver", call.text);
  };
  if (entry == nullptr) {
    for (const Formula& argument : call.parts) add(argument.keyword, argument);
  } else {
    within_function(lowering, *entry, call, [&] {
      for (const Formula& parameter : entry->key.parts) {
        const std::string& name = parameter.keyword.empty() ? parameter.text : parameter.keyword;
        add(plan.experiment.supplies(call.text) ? "" : name,
            {.kind = Formula::Kind::name, .position = call.position, .text = name});
      }
      return Term();
    });
  }
  if (width_of(ports) == 0)
    fail(call.position, "{} is an outside model, so it needs at least one argument", call.text);
  return {.record = std::make_shared<OutsideResults>(
              plan, model_number(plan, entry, call, std::move(ports)), nodes)};
}

}  // namespace tombola
