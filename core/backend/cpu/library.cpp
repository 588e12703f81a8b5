#include "core/backend/cpu/library.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "core/backend/cache.hpp"
#include "core/support/embedded.hpp"
#include "core/support/environment.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

std::optional<Path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return access(name.c_str(), X_OK) == 0 ? std::optional(std::filesystem::absolute(name))
                                           : std::nullopt;
  }
  const std::string search = environment("PATH");
  for (const std::string_view folder : split(search, ':')) {
    Path path = Path(folder) / name;
    if (path.is_absolute() && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

/// Runs it without a shell, with its output in `log`. Returns whether it succeeded.
bool run_program(std::vector<std::string> words, const Path& log) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    fail_machine("cannot run the compiler {}: {}", words[0],
                 std::generic_category().message(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

std::vector<std::string> flags_for(const Unit& unit, Purpose purpose, const Path& compiler) {
  // Never -ffast-math, and no fused operation but those written: results must not depend on the compiler.
  std::vector<std::string> flags{"-std=c++20",
                                 unit.hurried ? "-O1" : "-O2",
                                 "-fPIC",
                                 "-shared",
                                 "-pipe",
                                 "-w",
                                 "-ffp-contract=off",
                                 "-fno-math-errno",
                                 "-fvisibility=hidden"};
  if (purpose == Purpose::host_part) {
    flags.insert(flags.end(), {"-DTOMBOLA_HOST", "-I/usr/include/eigen3"});
  } else {
    const std::vector<std::string> processor = processor_flags();
    flags.insert(flags.end(), processor.begin(), processor.end());
    // These let GCC keep structs and short arrays of vectors in registers.
    flags.insert(flags.end(), {"--param=sra-max-scalarization-size-Ospeed=1024", "-fpeel-loops"});
    // Interleaving chains of arithmetic gains a tenth. It is slow on long code, and clang refuses.
    const bool is_clang =
        std::filesystem::canonical(compiler).filename().string().starts_with("clang");
    if (!unit.hurried && unit.source.size() < 30'000 && !is_clang)
      flags.insert(flags.end(), {"-fschedule-insns", "-fsched-pressure"});
  }
  return flags;
}

std::string compile(const Unit& unit, std::vector<std::string> command) {
  const TemporaryFolder folder(cache_folder());
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name.find('/') == std::string_view::npos) continue;  // NVRTC's stand-ins.
    const Path path = folder.path() / file.name;
    std::filesystem::create_directories(path.parent_path());
    write_file(path, file.text);
  }
  const Path source = folder.path() / "kernel.cpp";
  const Path library = folder.path() / "kernel.so";
  const Path log = folder.path() / "log";
  write_file(source, unit.source);
  command.insert(command.end(),
                 {"-I", folder.path(), "-include", folder.path() / "tombola/plugin.hpp"});
  for (const PluginHeader& header : unit.plugin_headers)
    command.insert(command.end(), {"-include", header.path});
  command.insert(command.end(), {source, "-o", library});
  if (!run_program(command, log)) fail_to_compile(unit, command[0], read_file(log, 1 << 30));
  return read_file(library, 1 << 30);
}

}  // namespace

Path host_compiler() {
  if (const std::string chosen = environment("TOMBOLA_CXX"); !chosen.empty()) {
    if (const std::optional<Path> path = find_program(chosen)) return *path;
    fail_machine("TOMBOLA_CXX names the compiler '{}', which is not there", chosen);
  }
  for (const char* const name : {"g++", "c++", "clang++"}) {
    if (const std::optional<Path> path = find_program(name)) return *path;
  }
  fail_machine(
      "no C++ compiler is on the PATH, and tombola compiles each experiment; install g++, or set "
      "TOMBOLA_CXX");
}

std::vector<std::string> processor_flags() {
  const std::string chosen = environment("TOMBOLA_CPU_FLAGS");
  std::vector<std::string> flags;
  for (const std::string_view flag : split(chosen, ' ')) {
    if (!flag.empty()) flags.emplace_back(flag);
  }
#if defined(__x86_64__)
  // Levels and not -march=native, so that the flags say all that the code needs of a processor,
  // and machines that share a cache can share its entries.
  if (flags.empty() && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    const bool wide = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw");
    flags = {wide ? "-march=x86-64-v4" : "-march=x86-64-v3", "-mtune=skylake"};
  }
#endif
  return flags;
}

Library load_library(const Unit& unit, Purpose purpose, const char* entry) {
  const Path compiler = host_compiler();
  std::vector<std::string> command = flags_for(unit, purpose, compiler);
  command.insert(command.begin(), compiler);
  // Asking the compiler for its version would take longer than a cached run.
  const auto stamp = std::filesystem::last_write_time(compiler).time_since_epoch().count();
  const CacheEntry found = cached(unit, fmt::format("{} {}", joined(command, " "), stamp), ".so",
                                  [&] { return compile(unit, command); });

  void* const handle = dlopen(found.path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const symbol = handle != nullptr ? dlsym(handle, entry) : nullptr;
  if (symbol != nullptr) return {symbol, found.effort};
  const std::string why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc's is for each thread.
  if (why.find("undefined symbol") != std::string::npos)
    fail_to_compile(unit, compiler.string(), why);
  fail_machine(
      "cannot load the compiled kernel ({}); if that folder is mounted noexec, set TOMBOLA_CACHE "
      "to one that is not",
      why);
}

}  // namespace tombola
