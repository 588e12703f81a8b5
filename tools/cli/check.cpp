#include <nlohmann/json.hpp>

#include "core/formats/json_value.hpp"
#include "core/front/sampling.hpp"
#include "core/ir/print.hpp"
#include "core/passes/pipeline.hpp"
#include "core/run/simulation.hpp"
#include "core/support/columns.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"

namespace tombola::cli {
namespace {

std::string described(const Plan& plan, const Variable& variable) {
  const Term& term = variable.term;
  if (term.node < 0) {
    if (!term.record) return "a table";
    const std::string fields = joined(term.record->names());
    return fields.empty() ? term.record->described() : "results " + printable(fields);
  }
  const Node& node = plan.graph[term.node];
  std::string text = node.shape.described();
  if (term.is_text()) text += ", text";
  if (node.is_boolean()) text += ", true or false";
  if (term.is_selection()) text += ", of which each sample selects some";
  if (term.axes[0].labels || term.axes[1].labels) text += ", labelled";
  if (node.constant() && node.shape.rank == 0 && !term.is_text())
    text += ": " + number_text(node.value->items[0]);
  return variable.plugin.empty() ? text : fmt::format("{}, from {}", text, variable.plugin);
}

std::string files_text(const Plan& plan) {
  constexpr std::size_t most_columns = 12;
  std::string text;
  for (const DataFile& file : plan.data_files) {
    std::vector<std::string> columns = file.columns;
    if (columns.size() > most_columns) {
      columns.resize(most_columns);
      columns.push_back(fmt::format("and {} more", file.columns.size() - most_columns));
    }
    const std::string contents = ": " + counted(file.rows, "row") +
                                 (columns.empty() ? "" : "; columns read: " + joined(columns));
    text += printable(file.name + (file.rows > 0 ? contents : "")) + "\n";
  }
  return text;
}

std::string plan_text(const Plan& plan) {
  constexpr std::array sections{"data", "inputs", "model"};
  std::string text = printable(plan.experiment.title) + "\n" + files_text(plan);
  for (std::size_t section = 0; section < sections.size(); ++section) {
    std::vector<TextRow> rows;
    for (const Variable& variable : plan.variables) {
      if (static_cast<std::size_t>(variable.section) == section)
        rows.push_back({variable.name, described(plan, variable)});
    }
    if (!rows.empty()) text += fmt::format("\n{}\n{}", sections[section], aligned(rows, 2));
  }
  std::vector<TextRow> rows(plan.experiment.outputs.size());
  for (const PlannedOutput& output : plan.outputs) {
    const Estimator& subject = *output.estimator;
    if (subject.place < rows.size())
      rows[subject.place] = {subject.name, subject.kind + " of " + subject.shape.described()};
  }
  for (const Derived& formula : plan.formulas)
    rows[formula.place] = {formula.name,
                           formula.kind + ", " + plan.graph[formula.node].shape.described()};
  if (!rows.empty()) text += "\noutputs\n" + aligned(rows, 2);

  const std::string& sampler = plan.sampler_plugin->name;
  if (plan.enumerates())
    return text + fmt::format("\n{}: {} cases\n", sampler, cases_text(plan.cases));
  text += fmt::format(
      "\n{}: {}, {}, {}\n", sampler, counted(plan.dimensions, "dimension"),
      plan.samples == UINT64_MAX ? "no ceiling on samples" : counted(plan.samples, "sample"),
      counted(plan.replicates, "replicate"));
  return plan.cases > 0 ? text + fmt::format("The inputs are finite: there are {} cases.\n",
                                             cases_text(plan.cases))
                        : text;
}

std::string plan_json(const Plan& plan) {
  Json shapes = Json::object();
  for (const Variable& variable : plan.variables) {
    if (variable.term.node < 0) continue;
    Json& sizes = shapes[variable.name] = Json::array();
    for (const Dimension& dimension : dimensions_of(plan.graph[variable.term.node].shape))
      sizes.push_back(dimension.size);
  }
  Json cases;
  if (plan.cases > 0) {
    cases = plan.cases < 0x1p64L ? Json(static_cast<u64>(plan.cases))
                                 : Json(static_cast<double>(plan.cases));
  }
  return dump_json({{"title", plan.experiment.title},
                    {"dimensions", plan.enumerates() ? 0 : plan.dimensions},
                    {"cases", cases},
                    {"shapes", shapes}}) +
         "\n";
}

/// What a stage of the compiler makes of the plan.
std::string stage_text(Plan& plan, const std::string& stage, bool is_for_gpu) {
  Program program = main_program(plan, is_for_gpu);
  optimize(program);
  return stage == "ir" ? ir_text(program) : loops_text(*make_loops(program));
}

}  // namespace

int check_command(const Options& options) {
  const std::unique_ptr<Plan> plan = make_plan(read_experiment(options.file, options.overrides));
  const bool is_for_gpu = options.device.starts_with("gpu");
  const Kernel kernel = make_kernel(*plan, main_program(*plan, is_for_gpu));
  if (options.device != "auto") {
    const Device device = choose_device(options.device, 1);
    check_device(*plan, device);
    make_engine(device, kernel);
  }
  for (const std::string& warning : plan->warnings) tell(warning);
  if (options.stage.empty()) {
    print(options.json ? plan_json(*plan) : plan_text(*plan));
  } else {
    print(options.stage == "source" ? kernel.unit.source
                                    : stage_text(*plan, options.stage, is_for_gpu));
  }
  return 0;
}

}  // namespace tombola::cli
