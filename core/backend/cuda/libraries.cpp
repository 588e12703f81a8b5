#include "core/backend/cuda/libraries.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "core/support/environment.hpp"
#include "core/support/installation.hpp"

namespace tombola::cuda {
namespace {

/// Where a toolkit may be, the user's choice first. The empty path stands for the loader's own search.
std::vector<Path> toolkits() {
  std::vector<Path> places;
  for (const std::string& place : {environment("CUDA_HOME"), environment("CUDA_PATH")}) {
    if (!place.empty()) places.emplace_back(place);
  }
  places.insert(places.end(), {"", TOMBOLA_CUDA_ROOT, "/usr/local/cuda", "/usr"});
  // pip has a folder for each part of CUDA 12, and one for all of CUDA 13.
  for (const Path& nvidia : python_package_folders("nvidia"))
    places.insert(places.end(), {nvidia / "cuda_nvrtc", nvidia / "cu13"});
  // conda keeps CUDA in a folder for the processor, with links to its libraries in `lib`.
  for (const Path& prefix : environment_prefixes())
    std::ranges::move(matching_paths(prefix, "targets/*-linux"), std::back_inserter(places));
  return places;
}

void* load_nvrtc(const Path& folder, const std::string& name) {
  void* const library = dlopen((folder / name).c_str(), RTLD_NOW);
  if (library == nullptr) return nullptr;
  // NVRTC loads its built-ins by their name alone, so the loader must already know this folder's.
  int major = 0;
  int minor = 0;
  reinterpret_cast<decltype(&nvrtcVersion)>(find_symbol(library, "nvrtcVersion"))(&major, &minor);
  dlopen((folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor)).c_str(), RTLD_NOW);
  return library;
}

/// From the first toolkit that has a library with one of these names.
void* find_nvrtc(const std::vector<std::string>& names) {
  for (const Path& toolkit : toolkits()) {
    for (const char* const folder : {"lib64", "lib", "lib/x86_64-linux-gnu"}) {
      for (const std::string& name : names) {
        if (void* const found = load_nvrtc(toolkit.empty() ? toolkit : toolkit / folder, name))
          return found;
      }
    }
  }
  return nullptr;
}

}  // namespace

void* driver_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library;
}

void* nvrtc_library() {
  static void* const library = []() -> void* {
    // A driver cannot run the code of an NVRTC from a later major release than its own.
    int driver = 13'000;
    if (driver_library() != nullptr) TOMBOLA_DRIVER(cuDriverGetVersion)(&driver);
    std::vector<std::string> suitable;
    for (int major = driver / 1000; major >= 12; --major)
      suitable.push_back(fmt::format("libnvrtc.so.{}", major));
    void* const found = find_nvrtc(suitable);
    // Any other is loaded so that the error can say what is wrong with it.
    return found != nullptr ? found
                            : find_nvrtc({"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"});
  }();
  return library;
}

void* find_symbol(void* library, const char* name) {
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr)
    fail_machine("cannot find {}; tombola needs the NVIDIA driver and NVRTC of CUDA 12 or later",
                 name);
  return symbol;
}

Path toolkit_headers() {
  for (const Path& toolkit : toolkits()) {
    std::error_code unknown;
    if (!toolkit.empty() &&
        std::filesystem::exists(toolkit / "include" / "cuda_runtime.h", unknown))
      return toolkit / "include";
  }
  return {};
}

std::string error_text(CUresult result) {
  const char* text = nullptr;
  TOMBOLA_DRIVER(cuGetErrorString)(result, &text);
  return text != nullptr ? text : fmt::format("error {}", static_cast<int>(result));
}

void check(CUresult result, std::string_view doing) {
  if (result == CUDA_SUCCESS) return;
  fail_machine(
      "the GPU failed while {}: {}{}", doing, error_text(result),
      result == CUDA_ERROR_OUT_OF_MEMORY ? "; free some of its memory, or use --device cpu" : "");
}

void enter(int gpu) {
  static std::mutex mutex;
  static std::map<int, CUcontext> contexts;
  const std::scoped_lock lock(mutex);
  if (!contexts.contains(gpu)) {
    CUcontext context = nullptr;
    check(TOMBOLA_DRIVER(cuDevicePrimaryCtxRetain)(&context, gpu), "starting");
    contexts[gpu] = context;
  }
  check(TOMBOLA_DRIVER(cuCtxSetCurrent)(contexts[gpu]), "starting");
}

int attribute(int gpu, CUdevice_attribute which) {
  int value = 0;
  check(TOMBOLA_DRIVER(cuDeviceGetAttribute)(&value, which, gpu), "describing itself");
  return value;
}

int architecture(int gpu) {
  return 10 * attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

}  // namespace tombola::cuda
