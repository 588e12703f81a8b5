#include "tests/support.hpp"

#include <sys/wait.h>

#include <cmath>
#include <numeric>

#include "core/backend/cuda/cuda.hpp"
#include "core/formats/json.hpp"
#include "core/formats/public_fields.hpp"
#include "core/run/run.hpp"
#include "core/support/environment.hpp"
#include "core/support/text.hpp"

namespace tombola::test {
namespace {

std::unique_ptr<Plan> plan_of(const std::string& yaml, const Overrides& overrides) {
  const bool is_file = yaml.ends_with(".yaml");
  return make_plan(is_file ? read_experiment(yaml, overrides)
                           : parse_experiment(yaml, source("tests/test.yaml"), overrides));
}

}  // namespace

Path source(const std::string& path) { return Path(TOMBOLA_SOURCE) / path; }
std::string example(const std::string& name) { return source("configs/" + name + ".yaml"); }
std::string device() { return environment("TOMBOLA_TEST_DEVICE") == "gpu" ? "gpu" : "cpu"; }
bool has_gpu() { return !survey_gpus().names.empty(); }

Ran::Ran(const std::string& yaml, const Overrides& overrides, int threads) {
  const std::unique_ptr<Plan> plan = plan_of(yaml, overrides);
  Simulation simulation(*plan, choose_device(device(), threads));
  outcome = run(simulation, {});
}

Numbers Ran::all(const std::string& field) const {
  const std::vector<std::string_view> parts = split(field, '.');
  for (const Result& result : outcome.outputs) {
    if (result.name != parts[0]) continue;
    const Result seen{.name = result.name,
                      .fields = parts[1] == "values" ? result.fields : public_fields(result)};
    Numbers numbers(seen[parts[1]].size());
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = seen[parts[1]].number(i);
    return numbers;
  }
  throw std::out_of_range(field);
}

testing::AssertionResult Ran::covers(const std::string& output, double truth,
                                     double largest_error) const {
  const double value = (*this)[output + ".value"];
  const double error = (*this)[output + ".std_error"];
  if (error > 0 && error <= largest_error && std::fabs(value - truth) <= 5 * error)
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << fmt::format("{} is {} with error {}, against {}", output, value, error, truth);
}

std::string Ran::warnings(const std::string& output) const {
  return joined(std::ranges::find(outcome.outputs, output, &Result::name)->warnings, " ");
}

std::string Ran::digits() const {
  const std::string json = results_json({&outcome, 1}, "");
  return json.substr(json.find("\"outputs\""));
}

std::map<std::string, Numbers> sampled(const std::string& yaml, u64 start, u64 count,
                                       const Overrides& overrides, const std::string& on) {
  const std::unique_ptr<Plan> plan = plan_of(yaml, overrides);
  std::vector<NodeId> nodes;
  std::vector<std::string> names;
  for (const Variable& variable : plan->variables) {
    const NodeId node = variable.term.node;
    if (variable.section == Variable::Section::data || node < 0 ||
        plan->graph[node].shape.size() > 1 << 20)
      continue;
    nodes.push_back(node);
    names.push_back(variable.name);
  }
  const Recording values = Replayer(*plan, choose_device(on, 0)).replay(nodes, start, count);
  std::map<std::string, Numbers> named;
  for (std::size_t k = 0; k < names.size(); ++k) named[names[k]] = values[k].items;
  return named;
}

std::string error_of(const std::string& yaml, const Overrides& overrides) {
  try {
    plan_of(yaml, overrides);
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), ExitStatus::wrong_input);
    return std::string(split(error.what(), '\n')[0]);
  }
  return "no error";
}

testing::AssertionResult is_uniform(const Numbers& counts, int cells) {
  const double expected = std::accumulate(counts.begin(), counts.end(), 0.0) / cells;
  int used = 0;
  double chi_square = 0;
  for (const double count : counts) {
    used += count > 0 ? 1 : 0;
    chi_square += count > 0 ? (count - expected) * (count - expected) / expected : 0;
  }
  const bool passes =
      used == cells && std::fabs(chi_square - (cells - 1)) <= 5 * std::sqrt(2 * (cells - 1));
  return testing::AssertionResult(passes)
         << used << " cells of " << cells << ", chi-square " << chi_square;
}

int Shell::operator()(const std::string& command) {
  const Path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string script =
      fmt::format("cd {} && PATH={}:$PATH && ({}) >.out 2>.err",
                  shell_word(folder_.path().string()), shell_word(programs.string()), command);
  // NOLINTNEXTLINE(concurrency-mt-unsafe,bugprone-command-processor): a shell is the point.
  const int status = std::system(script.c_str());
  out = read_file(path(".out"), 1 << 30);
  err = read_file(path(".err"), 1 << 30);
  return WEXITSTATUS(status);
}

}  // namespace tombola::test
