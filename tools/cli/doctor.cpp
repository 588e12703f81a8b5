#include <algorithm>

#include "core/backend/cache.hpp"
#include "core/backend/cpu/compiler.hpp"
#include "core/backend/cuda/cuda.hpp"
#include "core/run/run.hpp"
#include "core/support/columns.hpp"
#include "core/support/embedded.hpp"
#include "core/support/resources.hpp"
#include "core/support/text.hpp"
#include "tools/cli/commands.hpp"

namespace tombola::cli {
namespace {

/// Compiles and runs a small experiment. Returns what went wrong, if anything did.
std::optional<std::string> trouble_on(const std::string& device) {
  try {
    const std::unique_ptr<Plan> plan = make_plan(parse_experiment(
        "samples: 1000\ninputs:\n  x: uniform()\noutputs:\n  p: probability(sin(x) < 1)\n",
        "doctor.yaml"));
    Simulation simulation(*plan, choose_device(device, 0));
    return run(simulation, {}).outputs[0]["hits"].count() == 1000
               ? std::nullopt
               : std::optional("a test kernel gave a wrong answer");
  } catch (const Error& error) {
    return error.cause();
  }
}

/// The compiler that works, and those that were passed over for it.
std::vector<TextRow> compiler_rows() {
  const Compiler compiler = host_compiler();
  std::vector<TextRow> rows{
      {"compiler", fmt::format("{} ({}): works", compiler.text(), compiler.name)}};
  for (const std::string& why : compiler.passed_over) rows.push_back({"", "passed over: " + why});
  return rows;
}

std::string cache_text() {
  std::error_code unknown;
  std::uintmax_t bytes = 0;
  for (const auto& entry : std::filesystem::directory_iterator(cache_folder(), unknown)) {
    if (entry.is_regular_file(unknown)) bytes += entry.file_size(unknown);
  }
  if (cache_folder() == configured_cache())
    return fmt::format("{} ({:.1f} MB; safe to delete)", cache_folder().string(),
                       static_cast<double>(bytes) / 1e6);
  return fmt::format(
      "'{}' is not a writable folder of your own, so every run compiles; set TOMBOLA_CACHE",
      configured_cache().string());
}

}  // namespace

int doctor_command(const Options& /*options*/) {
  const std::optional<std::string> cpu_trouble = trouble_on("cpu");
  const std::string flags = joined(processor_flags(), " ");
  const std::optional<std::string> nvrtc = nvrtc_version();
  std::vector<TextRow> rows{
      {"tombola", std::string(version())},
      {"cpu", fmt::format("{}, {}", counted(choose_device("cpu", 0).threads, "thread"),
                          flags.empty() ? "portable vectors" : flags)},
      {"memory", fmt::format("{} MB", with_commas(usable_memory() >> 20))}};
  if (cpu_trouble) {
    rows.push_back({"compiler", *cpu_trouble});
  } else {
    std::ranges::move(compiler_rows(), std::back_inserter(rows));
  }
  rows.push_back({"nvrtc", nvrtc
                               ? fmt::format("{} ({})", *nvrtc, nvrtc_file())
                               : fmt::format("not found; a GPU needs it: {}", how_to_get_nvrtc())});
  const GpuSurvey survey = survey_gpus();
  if (!survey.absent) rows.push_back({"driver", "for CUDA " + driver_version().value_or("")});
  if (survey.names.empty()) rows.push_back({"gpu", "none: " + survey.problem});
  bool healthy = !cpu_trouble;
  for (std::size_t k = 0; k < survey.names.size(); ++k) {
    const std::string device = fmt::format("gpu:{}", k);
    const std::optional<std::string> trouble = trouble_on(device);
    rows.push_back({device, fmt::format("{}: {}", survey.names[k], trouble.value_or("works"))});
    healthy = healthy && !trouble;
  }
  rows.push_back({"mpi", Ranks::available() ? "yes, under Open MPI's mpirun" : "not built in"});
  rows.push_back({"cache", cache_text()});
  print(aligned(rows, 0));
  return static_cast<int>(healthy ? ExitStatus::done : ExitStatus::machine_failed);
}

}  // namespace tombola::cli
