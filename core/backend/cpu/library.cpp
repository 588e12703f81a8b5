#include "core/backend/cpu/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "core/backend/cache.hpp"
#include "core/backend/cpu/compiler.hpp"
#include "core/backend/cpu/process.hpp"
#include "core/kernel/setup.hpp"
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
    flags.insert(flags.end(),
                 {"-DTOMBOLA_HOST", fmt::format("-DTOMBOLA_SETUP_BYTES={}", sizeof(Setup)),
                  "-I/usr/include/eigen3"});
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
  if (compiles_fast) {
    // Limiting the passes whose time grows fastest with a function's length saves up to half of it.
    flags.insert(flags.end(),
                 {"-fira-region=one", "-fira-algorithm=priority", "-fno-tree-dse", "-fno-dse",
                  "--param=max-combine-insns=2", "--param=sccvn-max-alias-queries-per-access=50"});
  } else if (unit.source.size() < 30'000) {
    // Interleaving chains of arithmetic gains a tenth, but is slow to compile for long code.
    flags.insert(flags.end(), {"-fschedule-insns", "-fsched-pressure"});
  }
  return flags;
}

/// The flags that only Clang takes.
std::vector<std::string> clang_flags_for(Purpose purpose) {
  // States are hashed with their padding, and Clang has no built-in that clears it.
  if (purpose == Purpose::host_part) return {"-ftrivial-auto-var-init=pattern"};
  return {};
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
std::string compile(const Unit& unit, const Compiler& compiler,
                    const std::vector<std::string>& flags) {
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
  std::vector<std::string> command = compiler.command;
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(),
                 {"-I", folder.path(), "-include", folder.path() / "tombola/plugin.hpp"});
  for (const PluginHeader& header : unit.plugin_headers)
    command.insert(command.end(), {"-include", header.path});
  const auto run = [&] {
    const ProcessResult result = run_process(command, folder.path());
    if (!result.succeeded) fail_to_compile(unit, command[0], result.output);
  };
  if (compiler.linker.empty()) {
    command.push_back(source);
  } else {
    const Path object = folder.path() / "kernel.o";
    command.insert(command.end(), {"-c", source, "-o", object});
    run();
    command = compiler.linker;
    command.push_back(object);
  }
  command.insert(command.end(), {"-o", library});
  command.insert(command.end(), unit.libraries.begin(), unit.libraries.end());
  run();
  const std::uint64_t frames = total_frame_bytes(folder.path());
  return read_file(library, 1 << 30).append(reinterpret_cast<const char*>(&frames), sizeof(frames));
}

}  // namespace

Library load_library(const Unit& unit, Purpose purpose, const char* entry) {
  const std::string toolchain = compilers_stamp() + joined(flags_for(purpose, unit.runs_briefly)) +
                                joined(gcc_flags_for(unit, purpose, unit.runs_briefly)) +
                                joined(clang_flags_for(purpose));
  const CacheEntry found = cached(unit, toolchain, ".so", [&] {
    const Compiler compiler = host_compiler();
    // Narrow vectors make four times the code, which would take too long to optimise fully.
    const bool is_narrow = purpose != Purpose::host_part && has_narrow_vectors(compiler.command);
    const bool compiles_fast = unit.runs_briefly || is_narrow;
    std::vector<std::string> flags = flags_for(purpose, compiles_fast);
    if (compiler.is_gcc)
      std::ranges::move(gcc_flags_for(unit, purpose, compiles_fast), std::back_inserter(flags));
    if (compiler.is_clang) std::ranges::move(clang_flags_for(purpose), std::back_inserter(flags));
    return compile(unit, compiler, flags);
  });
  std::uint64_t frames = 0;
  std::memcpy(&frames, &found.code[found.code.size() - sizeof(frames)], sizeof(frames));

  void* const handle = dlopen(found.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const symbol = handle != nullptr ? dlsym(handle, entry) : nullptr;
  if (symbol != nullptr) return {symbol, frames, found.effort};
  const std::string why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is for each thread.
  if (why.find("undefined symbol") != std::string::npos)
    fail_to_compile(unit, host_compiler().command[0], why);
  fail_machine(
      "cannot load the compiled kernel ({}); if that folder is mounted noexec, set TOMBOLA_CACHE "
      "to one that is not",
      why);
}

}  // namespace tombola
