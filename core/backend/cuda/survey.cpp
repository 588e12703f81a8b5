// Finds the GPUs, and checks that the driver, NVRTC and each GPU suit one another.
#include <dlfcn.h>

#include <algorithm>

#include "core/backend/cuda/cuda.hpp"
#include "core/backend/cuda/libraries.hpp"

namespace tombola {
namespace {

/// Kernels are C++20, which NVRTC has had since this release.
constexpr int oldest_cuda = 12;
/// Kernels use __match_any_sync, which came with Volta.
constexpr int oldest_architecture = 70;

struct Version {
  int major = 0;
  int minor = 0;

  std::string text() const { return fmt::format("{}.{}", major, minor); }
};

Version version_of_nvrtc() {
  Version version;
  TOMBOLA_NVRTC(nvrtcVersion)(&version.major, &version.minor);
  return version;
}

Version version_of_driver() {
  int number = 0;
  TOMBOLA_DRIVER(cuDriverGetVersion)(&number);
  return {number / 1000, number % 1000 / 10};
}

std::string capability_text(int architecture) {
  return Version{architecture / 10, architecture % 10}.text();
}

/// A driver runs the cubins of any NVRTC whose major version is no later than its own.
void check_versions() {
  const Version driver = version_of_driver();
  if (driver.major < oldest_cuda) {
    fail_machine(
        "the NVIDIA driver is too old: it supports CUDA {}, and tombola needs {}.0; update the "
        "driver",
        driver.text(), oldest_cuda);
  }
  if (cuda::nvrtc_library() == nullptr)
    fail_machine("NVRTC (libnvrtc.so) is not installed; {}", how_to_get_nvrtc());
  const Version nvrtc = version_of_nvrtc();
  if (nvrtc.major < oldest_cuda) {
    fail_machine("NVRTC {} is too old; {}", nvrtc.text(), how_to_get_nvrtc());
  }
  if (driver.major < nvrtc.major) {
    fail_machine(
        "the NVIDIA driver is too old for NVRTC {}: it supports CUDA {}; update the driver, or {}",
        nvrtc.text(), driver.text(), how_to_get_nvrtc());
  }
}

/// Returns how many GPUs the driver finds.
int start_driver() {
  const CUresult started = TOMBOLA_DRIVER(cuInit)(0);
  if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY) return 0;
  if (started == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH ||
      started == CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE) {
    fail_machine(
        "there is a driver mismatch: libcuda.so.1 and the NVIDIA kernel module are of different "
        "versions ({}); reboot if the driver was updated",
        cuda::error_text(started));
  }
  if (started != CUDA_SUCCESS)
    fail_machine("the NVIDIA driver does not start: {}", cuda::error_text(started));
  int count = 0;
  cuda::check(TOMBOLA_DRIVER(cuDeviceGetCount)(&count), "being counted");
  return count;
}

}  // namespace

std::optional<std::string> nvrtc_version() {
  if (cuda::nvrtc_library() == nullptr) return std::nullopt;
  return version_of_nvrtc().text();
}

// Every driver that tombola supports can use this release.
std::string_view how_to_get_nvrtc() {
  return "run `pip install nvidia-cuda-nvrtc-cu12`, or set CUDA_HOME to a toolkit of CUDA 12";
}

std::string nvrtc_file() {
  Dl_info found{};
  return dladdr(cuda::find_symbol(cuda::nvrtc_library(), "nvrtcVersion"), &found) != 0
             ? found.dli_fname
             : "";
}

std::optional<std::string> driver_version() {
  if (cuda::driver_library() == nullptr) return std::nullopt;
  return version_of_driver().text();
}

GpuSurvey survey_gpus() {
  if (cuda::driver_library() == nullptr)
    return {.problem = "there is no NVIDIA driver (libcuda.so.1)", .absent = true};
  try {
    const int count = start_driver();
    if (count == 0) return {.problem = "the NVIDIA driver finds no GPU", .absent = true};
    check_versions();
    GpuSurvey survey;
    for (int gpu = 0; gpu < count; ++gpu) {
      std::array<char, 256> name{};
      cuda::check(TOMBOLA_DRIVER(cuDeviceGetName)(name.data(), name.size() - 1, gpu),
                  "describing itself");
      survey.names.emplace_back(name.data());
    }
    return survey;
  } catch (const Error& error) {
    return {.problem = error.cause()};
  }
}

void open_gpu(int gpu) {
  const int own = cuda::architecture(gpu);
  if (own < oldest_architecture) {
    fail_machine("it is too old: its compute capability is {}, and tombola needs {}",
                 capability_text(own), capability_text(oldest_architecture));
  }
  int count = 0;
  TOMBOLA_NVRTC(nvrtcGetNumSupportedArchs)(&count);
  std::vector<int> known(count);
  TOMBOLA_NVRTC(nvrtcGetSupportedArchs)(known.data());
  if (std::ranges::count(known, own) == 0) {
    const bool is_old = std::ranges::all_of(known, [&](int other) { return own < other; });
    fail_machine(
        "it is too {} for NVRTC {}, which cannot compile for compute capability {}; set CUDA_HOME "
        "to {} toolkit",
        is_old ? "old" : "new", version_of_nvrtc().text(), capability_text(own),
        is_old ? "an older" : "a newer");
  }
  cuda::enter(gpu);
}

}  // namespace tombola
