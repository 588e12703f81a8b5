#include "core/backend/cpu/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "core/backend/cache.hpp"
#include "core/backend/cpu/compiler.hpp"
#include "core/backend/cpu/process.hpp"
#include "core/support/embedded.hpp"
#include "core/support/signals.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

std::vector<std::string> flags_for(Purpose purpose, bool compiles_fast) {
  // Never -ffast-math, and no fused operation but those written: results must not depend on the compiler.
  std::vector<std::string> flags{"-std=c++20",
                                 compiles_fast ? "-O1" : "-O2",
                                 "-fPIC",
                                 "-shared",
                                 "-pipe",
                                 "-w",
                                 "-ffp-contract=off",
                                 "-fno-math-errno",
                                 "-fvisibility=hidden",
                                 "-fstack-usage"};
  if (purpose == Purpose::host_part) {
    flags.insert(flags.end(), {"-DTOMBOLA_HOST", "-I/usr/include/eigen3"});
  } else {
    const std::vector<std::string> processor = processor_flags();
    flags.insert(flags.end(), processor.begin(), processor.end());
  }
  return flags;
}

/// The flags that only GCC takes.
std::vector<std::string> gcc_flags_for(const Unit& unit, Purpose purpose, bool compiles_fast) {
  if (purpose == Purpose::host_part) return {};
  // These let GCC keep structs and short arrays of vectors in registers.
  std::vector<std::string> flags{"--param=sra-max-scalarization-size-Ospeed=1024", "-fpeel-loops"};
  // Interleaving chains of arithmetic gains a tenth, but is slow to compile for long code.
  if (!compiles_fast && unit.source.size() < 30'000)
    flags.insert(flags.end(), {"-fschedule-insns", "-fsched-pressure"});
  return flags;
}

/// The sum of the stack frames that -fstack-usage reported. Each line is FUNCTION, BYTES and KIND.
std::uint64_t total_frame_bytes(const Path& folder) {
  double bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".su") continue;
    const std::string report = read_file(file.path(), 1 << 30);
    for (const std::string_view line : split(report, '\n')) {
      const std::vector<std::string_view> fields = split(line, '\t');
      if (fields.size() > 2) bytes += read_number(fields[fields.size() - 2]).value_or(0);
    }
  }
  return static_cast<std::uint64_t>(bytes);
}

/// Returns the shared library, followed by the size of its stack frames.
std::string compile(const Unit& unit, std::vector<std::string> command) {
  const SignalTrap trap;
  const TemporaryFolder folder(cache_folder());
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name.find('/') == std::string_view::npos) continue;  // NVRTC's stand-ins.
    const Path path = folder.path() / file.name;
    std::filesystem::create_directories(path.parent_path());
    write_file(path, file.text);
  }
  const Path source = folder.path() / "kernel.cpp";
  const Path library = folder.path() / "kernel.so";
  write_file(source, unit.source);
  command.insert(command.end(),
                 {"-I", folder.path(), "-include", folder.path() / "tombola/plugin.hpp"});
  for (const PluginHeader& header : unit.plugin_headers)
    command.insert(command.end(), {"-include", header.path});
  command.insert(command.end(), {source, "-o", library});
  command.insert(command.end(), unit.libraries.begin(), unit.libraries.end());
  const ProcessResult result = run_process(command, folder.path());
  if (!result.succeeded) fail_to_compile(unit, command[0], result.output);
  const std::uint64_t frames = total_frame_bytes(folder.path());
  return read_file(library, 1 << 30).append(reinterpret_cast<const char*>(&frames), sizeof(frames));
}

}  // namespace

Library load_library(const Unit& unit, Purpose purpose, const char* entry) {
  const std::vector<std::string> compiler = host_compiler();
  const std::string toolchain = compiler_stamp(compiler) +
                                joined(flags_for(purpose, unit.runs_briefly)) +
                                joined(gcc_flags_for(unit, purpose, unit.runs_briefly));
  const CacheEntry found = cached(unit, toolchain, ".so", [&] {
    const bool is_gcc = identify_compiler(compiler).is_gcc;
    // Narrow vectors make four times the code, which would take too long to optimise fully.
    const bool compiles_fast =
        unit.runs_briefly || (purpose != Purpose::host_part && has_narrow_vectors(compiler));
    std::vector<std::string> command = compiler;
    std::ranges::move(flags_for(purpose, compiles_fast), std::back_inserter(command));
    if (is_gcc)
      std::ranges::move(gcc_flags_for(unit, purpose, compiles_fast), std::back_inserter(command));
    return compile(unit, command);
  });
  std::uint64_t frames = 0;
  std::memcpy(&frames, &found.code[found.code.size() - sizeof(frames)], sizeof(frames));

  void* const handle = dlopen(found.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const symbol = handle != nullptr ? dlsym(handle, entry) : nullptr;
  if (symbol != nullptr) return {symbol, frames, found.effort};
  const std::string why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is for each thread.
  if (why.find("undefined symbol") != std::string::npos) fail_to_compile(unit, compiler[0], why);
  fail_machine(
      "cannot load the compiled kernel ({}); if that folder is mounted noexec, set TOMBOLA_CACHE "
      "to one that is not",
      why);
}

}  // namespace tombola
