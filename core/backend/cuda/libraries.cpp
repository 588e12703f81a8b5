#include "core/backend/cuda/libraries.hpp"

#include <dlfcn.h>

#include <vector>

#include "core/support/environment.hpp"

namespace tombola::cuda {
namespace {

/// Where a toolkit may be, the user's choice first.
std::vector<Path> toolkits() {
  std::vector<Path> places;
  for (const std::string& place :
       {environment("CUDA_HOME"), environment("CUDA_PATH"), std::string(TOMBOLA_CUDA_ROOT),
        std::string("/usr/local/cuda"), std::string("/usr")}) {
    if (!place.empty()) places.emplace_back(place);
  }
  return places;
}

}  // namespace

void* driver_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library;
}

void* nvrtc_library() {
  static void* const library = []() -> void* {
    std::vector<Path> folders{""};
    for (const Path& toolkit : toolkits())
      folders.insert(folders.end(), {toolkit / "lib64", toolkit / "lib"});
    for (const char* const name : {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"}) {
      for (const Path& folder : folders) {
        if (void* const found = dlopen((folder / name).c_str(), RTLD_NOW)) return found;
      }
    }
    return nullptr;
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
    if (std::filesystem::exists(toolkit / "include" / "cuda_runtime.h", unknown))
      return toolkit / "include";
  }
  return {};
}

void check(CUresult result, std::string_view doing) {
  if (result == CUDA_SUCCESS) return;
  const char* why = "unknown error";
  TOMBOLA_DRIVER(cuGetErrorString)(result, &why);
  fail_machine(
      "the GPU failed while {}: {}{}", doing, why != nullptr ? why : "unknown error",
      result == CUDA_ERROR_OUT_OF_MEMORY ? "; free some of its memory, or use --device cpu" : "");
}

}  // namespace tombola::cuda
