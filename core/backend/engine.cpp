#include "core/backend/engine.hpp"

#include <future>

#include "core/backend/cpu/cpu_engine.hpp"
#include "core/backend/cuda/cuda.hpp"
#include "core/support/resources.hpp"
#include "core/support/text.hpp"

namespace tombola {

Device choose_device(const std::string& name, int threads, LocalRank rank) {
  Device device{.threads = threads > 0 ? threads : usable_cores(rank.count),
                .processes = rank.count,
                .automatic = name == "auto"};
  if (name == "cpu") return device;
  std::optional<double> number;
  if (name.starts_with("gpu:") && name.find_first_not_of("0123456789", 4) == std::string::npos)
    number = read_number(name.substr(4));
  if (!number && name != "gpu" && name != "auto")
    fail({}, "--device must be auto, cpu, gpu or gpu:N, not '{}'", printable(name));

  const GpuSurvey survey = survey_gpus();
  const auto count = static_cast<int>(survey.names.size());
  std::vector<std::string> problems;
  for (int k = 0; k < count; ++k) {
    const int gpu = (rank.index + k) % count;
    if (number && *number != gpu) continue;
    try {
      open_gpu(gpu);
      device.gpu = gpu;
      return device;
    } catch (const Error& error) {
      problems.push_back(fmt::format("GPU {} ({}): {}", gpu, survey.names[gpu], error.cause()));
    }
  }
  if (problems.empty())
    problems.push_back(count == 0 ? survey.problem : "this machine has " + counted(count, "GPU"));
  if (!device.automatic) fail_machine("cannot use {}: {}", name, joined(problems, "; "));
  if (!survey.absent) device.gpu_problem = joined(problems, "; ");
  return device;
}

bool try_device(Device& device, const std::function<void()>& set_up) {
  try {
    set_up();
    return true;
  } catch (const Error& error) {
    if (!device.automatic || !device.gpu || error.status() != ExitStatus::machine_failed) throw;
    device.gpu.reset();
    device.gpu_problem = error.cause();
    return false;
  }
}

void Engine::run(u64 first_point, u64 blocks, u64 last_sample,
                 const std::function<bool()>& interrupted) {
  if (!can_halt_) return run_blocks(first_point, blocks, last_sample);
  std::future<void> done =
      std::async(std::launch::async, [&] { run_blocks(first_point, blocks, last_sample); });
  const auto ends_within = [&](int milliseconds) {
    return done.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
  };
  while (!ends_within(50)) {
    if (!interrupted() || ends_within(500)) continue;
    halt();
    done.get();
    throw Interrupted{noted_signal()};
  }
  done.get();
}

std::unique_ptr<Engine> make_engine(const Device& device, const Kernel& kernel) {
  return device.gpu ? make_gpu_engine(*device.gpu, kernel) : make_cpu_engine(device, kernel);
}

}  // namespace tombola
