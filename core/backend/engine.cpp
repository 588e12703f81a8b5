#include "core/backend/engine.hpp"

#include <sched.h>

#include "core/backend/cpu/cpu_engine.hpp"
#include "core/backend/cuda/cuda.hpp"
#include "core/support/text.hpp"

namespace tombola {

Device choose_device(const std::string& name, int threads) {
  Device device{.threads = threads};
  if (threads == 0) {
    cpu_set_t cores;
    device.threads = sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
  }
  if (name == "cpu") return device;
  std::optional<double> number =
      name == "gpu" || name == "auto" ? std::optional(0.0) : std::nullopt;
  if (name.starts_with("gpu:") && name.find_first_not_of("0123456789", 4) == std::string::npos)
    number = read_number(name.substr(4));
  if (!number) fail({}, "--device must be auto, cpu, gpu or gpu:N, not '{}'", printable(name));
  const GpuSurvey survey = survey_gpus();
  if (*number < static_cast<double>(survey.names.size())) {
    device.gpu = static_cast<int>(*number);
  } else if (name != "auto") {
    fail_machine("cannot use {}: {}", name,
                 survey.names.empty() ? survey.problem
                                      : "this machine has " + counted(survey.names.size(), "GPU"));
  }
  return device;
}

std::unique_ptr<Engine> make_engine(const Device& device, const Program& program) {
  return device.gpu ? make_gpu_engine(*device.gpu, program)
                    : make_cpu_engine(device.threads, program);
}

}  // namespace tombola
