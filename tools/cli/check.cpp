#include "core/plan/sampling.hpp"
#include "core/results/json.hpp"
#include "core/run/simulation.hpp"
#include "core/support/columns.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"

namespace tombola::cli {
namespace {

std::string described(const Plan& plan, const Variable& variable) {
  const Term& term = variable.term;
  if (term.node < 0) return term.record ? "results " + joined(term.record->names()) : "a table";
  const Node& node = plan.graph[term.node];
  std::string text = node.shape.described();
  if (term.is_text()) text += ", text";
  if (node.truth) text += ", true or false";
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
  std::vector<TextRow> rows;
  for (const auto& output : plan.outputs)
    rows.push_back({output->name, output->kind + " of " + output->shape.described()});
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
  Pairs shapes;
  for (const Variable& variable : plan.variables) {
    if (variable.term.node < 0) continue;
    std::vector<std::string> sizes;
    for (const Dimension& dimension : dimensions_of(plan.graph[variable.term.node].shape))
      sizes.push_back(std::to_string(dimension.size));
    shapes.emplace_back(variable.name, "[" + joined(sizes) + "]");
  }
  const bool exact = plan.cases > 0 && plan.cases < 0x1p64L;
  return json_object({{"title", json_text(plan.experiment.title)},
                      {"dimensions", std::to_string(plan.enumerates() ? 0 : plan.dimensions)},
                      {"cases",
                       exact ? std::to_string(static_cast<u64>(plan.cases))
                             : json_number(plan.cases > 0 ? static_cast<double>(plan.cases) : NAN)},
                      {"shapes", json_object(shapes)}}) +
         "\n";
}

}  // namespace

int check_command(const Options& options) {
  const std::unique_ptr<Plan> plan = make_plan(read_experiment(options.file, options.overrides));
  const Program program = main_program(*plan);
  if (options.device != "auto") {
    const Device device = choose_device(options.device, 1);
    check_device(*plan, device);
    make_engine(device, program);
  }
  for (const std::string& warning : plan->warnings) tell(warning);
  print(options.json ? plan_json(*plan) : plan_text(*plan));
  return 0;
}

}  // namespace tombola::cli
