#include "core/backend/cache.hpp"
#include "core/backend/cuda/cuda.hpp"
#include "core/backend/cuda/libraries.hpp"
#include "core/support/embedded.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

struct DestroyProgram {
  void operator()(nvrtcProgram program) const { TOMBOLA_NVRTC(nvrtcDestroyProgram)(&program); }
};

std::string compile(const Unit& unit, std::vector<std::string> options) {
  // Embedded texts are string literals, so each ends in a zero.
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const EmbeddedFile& file : embedded_files()) {
    names.push_back(file.name.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
    texts.push_back(file.text.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
  }
  nvrtcProgram raw = nullptr;
  if (TOMBOLA_NVRTC(nvrtcCreateProgram)(&raw, unit.source.c_str(), "kernel.cu",
                                        static_cast<int>(names.size()), texts.data(),
                                        names.data()) != NVRTC_SUCCESS) {
    fail_machine("NVRTC could not start compiling");
  }
  const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram> program(raw);

  options.emplace_back("--pre-include=tombola/plugin.hpp");
  for (const PluginHeader& header : unit.plugin_headers)
    options.push_back("--pre-include=" + header.path);
  if (const Path headers = cuda::toolkit_headers(); !headers.empty()) {
    options.insert(options.end(), {"-I" + headers.string(), "-I" + (headers / "cccl").string()});
  }
  std::vector<const char*> pointers;
  pointers.reserve(options.size());
  for (const std::string& option : options) pointers.push_back(option.c_str());
  const nvrtcResult result =
      TOMBOLA_NVRTC(nvrtcCompileProgram)(raw, static_cast<int>(pointers.size()), pointers.data());

  std::size_t size = 0;
  if (result != NVRTC_SUCCESS) {
    TOMBOLA_NVRTC(nvrtcGetProgramLogSize)(raw, &size);
    std::string log(size, '\0');
    TOMBOLA_NVRTC(nvrtcGetProgramLog)(raw, log.data());
    fail_to_compile(unit, "NVRTC", log);
  }
  TOMBOLA_NVRTC(nvrtcGetCUBINSize)(raw, &size);
  std::string cubin(size, '\0');
  TOMBOLA_NVRTC(nvrtcGetCUBIN)(raw, cubin.data());
  return cubin;
}

}  // namespace

std::pair<std::string, Effort> compile_for_gpu(const Unit& unit, const GpuTarget& target) {
  // A cubin, since PTX may be newer than the driver. Only the fused operations that are written.
  std::vector<std::string> options{fmt::format("--gpu-architecture=sm_{}", target.architecture),
                                   "--std=c++20",
                                   "--fmad=false",
                                   "-default-device",
                                   "--disable-warnings",
                                   fmt::format("-DTOMBOLA_SHARED_WORDS={}", target.shared_words)};
  if (unit.light) options.emplace_back("--maxrregcount=80");
  CacheEntry entry = cached(unit, nvrtc_version().value_or("") + joined(options, " "), ".cubin",
                            [&] { return compile(unit, options); });
  return {std::move(entry.code), entry.effort};
}

}  // namespace tombola
