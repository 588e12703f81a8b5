// The CUDA backend. The driver and NVRTC are loaded on first use, so one kernel runs with or
// without them. A build without CUDA has absent.cpp in place of the rest of this folder.
#pragma once

#include "core/backend/engine.hpp"

namespace tombola {

struct GpuSurvey {
  std::vector<std::string> names;
  /// Why there are none.
  std::string problem;
  /// Whether the machine simply has no GPU for this process, which is no fault.
  bool absent = false;
};

GpuSurvey survey_gpus();
/// Starts the GPU. This fails if it is busy, or too old or too new to compile for.
void open_gpu(int gpu);
std::unique_ptr<Engine> make_gpu_engine(int gpu, const Kernel& kernel);

/// Such as "13.0"; nothing if NVRTC cannot be loaded.
std::optional<std::string> nvrtc_version();
/// What to do if it cannot.
std::string_view how_to_get_nvrtc();
/// The file that NVRTC was loaded from, once it has a version.
std::string nvrtc_file();
/// The newest CUDA that the driver supports, such as "13.0"; nothing if there is no driver.
std::optional<std::string> driver_version();

struct GpuTarget {
  /// 90 for sm_90.
  int architecture;
  /// The 32-bit counters that a thread block may keep in shared memory.
  u64 shared_words;
};

/// A cubin. This needs no GPU.
std::pair<std::string, Effort> compile_for_gpu(const Unit& unit, const GpuTarget& target);

}  // namespace tombola
