#include "core/backend/cpu/compiler.hpp"

#include <unistd.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <map>

#include "core/backend/cache.hpp"
#include "core/backend/cpu/process.hpp"
#include "core/support/environment.hpp"
#include "core/support/installation.hpp"
#include "core/support/signals.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Kernels use __builtin_shufflevector, which GCC has had since this release.
constexpr int oldest_gcc = 12;
constexpr int oldest_clang = 14;
constexpr std::string_view how_to_get_a_compiler =
    "run `pip install ziglang`, or install g++ 12 or later, or set TOMBOLA_CXX";

bool is_program(const Path& path) {
  std::error_code unknown;
  return std::filesystem::is_regular_file(path, unknown) && access(path.c_str(), X_OK) == 0;
}

std::optional<Path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos)
    return is_program(name) ? std::optional(std::filesystem::absolute(name)) : std::nullopt;
  const std::string search = environment("PATH");
  for (const std::string_view folder : split(search, ':')) {
    Path path = Path(folder) / name;
    if (path.is_absolute() && is_program(path)) return path;
  }
  return std::nullopt;
}

/// Spaces divide the words, except within quotes.
std::vector<std::string> command_words(const std::string& text) {
  using Separator = boost::escaped_list_separator<char>;
  std::vector<std::string> words;
  for (const std::string& word : boost::tokenizer<Separator>(text, Separator("", " \t", "\"'"))) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

/// Asks the compiler which macros it defines.
ProcessResult list_macros(std::vector<std::string> command) {
  const SignalTrap trap;
  const TemporaryFolder folder(cache_folder());
  command.insert(command.end(), {"-dM", "-E", "-x", "c++", "/dev/null"});
  return run_process(command, folder.path());
}

/// The Clang and the linker inside zig. `zig c++` would first spend a minute on building a C++
/// library, which the engine could not exchange objects with. So this takes the C headers from zig,
/// and those of the engine's own C++ library from the wheel. Nothing is linked in: what the code
/// calls is found in this process when it is loaded.
Compiler compiler_inside(const Path& zig) {
#if defined(__x86_64__)
  const std::string target = "x86_64";
  const std::string family = "x86";
#else
  const std::string target = "aarch64";
  const std::string family = target;
#endif
  // zig's headers pose as any release of glibc. Before 2.23, <cmath> would expect more of them.
  Compiler compiler{.command = {zig, "clang", "--target=" + target + "-linux-gnu", "-nostdinc",
                                "-D__GLIBC_MINOR__=23"},
                    .linker = {zig, "ld.lld", "-shared", "--eh-frame-hdr"}};
  const Path lib = std::filesystem::weakly_canonical(zig).parent_path() / "lib";
  const Path libc = lib / "libc/include";
  for (const Path& folder :
       {own_prefix() / "lib/tombola/include", lib / "include", libc / (family + "-linux-gnu"),
        libc / "generic-glibc", libc / (family + "-linux-any"), libc / "any-linux-any",
        Path("/usr/local/include"), Path("/usr/include")})
    compiler.command.insert(compiler.command.end(), {"-isystem", folder});
  return compiler;
}

std::optional<Path> pip_zig() {
  for (const Path& folder : python_package_folders("ziglang")) {
    if (is_program(folder / "zig")) return folder / "zig";
  }
  return std::nullopt;
}

/// The compilers to try, in order. Only their commands are filled in.
std::vector<Compiler> candidates() {
  const std::string chosen = environment("TOMBOLA_CXX");
  if (chosen == "ziglang") {
    if (const std::optional<Path> zig = pip_zig()) return {compiler_inside(*zig)};
    fail_machine("TOMBOLA_CXX names pip's compiler, which is not there; run `pip install ziglang`");
  }
  // A path with spaces in it needs no quotes when it stands alone.
  if (const std::optional<Path> path = find_program(chosen)) return {{.command = {*path}}};
  if (std::vector<std::string> words = command_words(chosen); !words.empty()) {
    const std::optional<Path> path = find_program(words[0]);
    if (!path) fail_machine("TOMBOLA_CXX names the compiler '{}', which is not there", words[0]);
    words[0] = *path;
    return {{.command = words}};
  }
  std::vector<Compiler> found;
  for (const char* const name : {"g++", "c++", "clang++"}) {
    if (const std::optional<Path> path = find_program(name)) found.push_back({.command = {*path}});
  }
  if (const std::optional<Path> zig = pip_zig()) found.push_back(compiler_inside(*zig));
  return found;
}

/// Fills in what the compiler is, from its predefined macros. Returns why it cannot be used, if so.
std::optional<std::string> identify(Compiler& compiler) {
  const ProcessResult answer = list_macros(compiler.command);
  std::map<std::string, std::string_view, std::less<>> macros;
  for (const std::string_view line : split(answer.output, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() > 2 && words[0] == "#define") macros.emplace(words[1], words[2]);
  }
  const std::string command = compiler.text();
  if (!answer.succeeded || !macros.contains("__cplusplus")) {
    return fmt::format("'{}' does not work as a C++ compiler: {}", command,
                       printable(trimmed(answer.output).substr(0, 400)));
  }
  if (macros["__FINITE_MATH_ONLY__"] == "1" || macros.contains("__ASSOCIATIVE_MATH__")) {
    fail_machine(
        "the compiler '{}' uses fast math, which would hide invalid samples and change results; "
        "take that option out of TOMBOLA_CXX",
        command);
  }
  // Other compilers define GCC's macros too.
  compiler.is_clang = macros.contains("__clang__");
  compiler.is_gcc =
      !compiler.is_clang && macros.contains("__GNUC__") && !macros.contains("__EDG__");
  if (!compiler.is_clang && !compiler.is_gcc) {
    compiler.name = "neither GCC nor Clang";
    return std::nullopt;
  }
  const std::string_view major = macros[compiler.is_gcc ? "__GNUC__" : "__clang_major__"];
  compiler.name =
      fmt::format("{} {}.{}.{}", compiler.is_gcc ? "GCC" : "Clang", major,
                  macros[compiler.is_gcc ? "__GNUC_MINOR__" : "__clang_minor__"],
                  macros[compiler.is_gcc ? "__GNUC_PATCHLEVEL__" : "__clang_patchlevel__"]);
  const int oldest = compiler.is_gcc ? oldest_gcc : oldest_clang;
  if (read_number(major).value_or(oldest) >= oldest) return std::nullopt;
  return fmt::format("'{}' is too old: it is {}, and tombola needs {} or later", command,
                     compiler.name, oldest);
}

/// Clang borrows GCC's C++ library and linker, which may be missing or too old.
std::optional<std::string> try_library(const Compiler& compiler) {
  const SignalTrap trap;
  const TemporaryFolder folder(cache_folder());
  std::vector<std::string> command = compiler.command;
  command.insert(command.end(), {"-std=c++20", "-shared", "-include", "concepts", "-x", "c++",
                                 "/dev/null", "-o", folder.path() / "empty.so"});
  const ProcessResult answer = run_process(command, folder.path());
  if (answer.succeeded) return std::nullopt;
  return fmt::format("'{}' cannot build a library in C++20: {}", compiler.text(),
                     printable(trimmed(answer.output).substr(0, 400)));
}

}  // namespace

std::string Compiler::text() const { return linker.empty() ? joined(command, " ") : command[0]; }

Compiler host_compiler() {
  std::vector<Compiler> all = candidates();
  std::vector<std::string> passed_over;
  for (Compiler& compiler : all) {
    std::optional<std::string> flaw = identify(compiler);
    if (!flaw && !compiler.is_gcc && &compiler != &all.back()) flaw = try_library(compiler);
    if (!flaw) {
      compiler.passed_over = std::move(passed_over);
      return compiler;
    }
    passed_over.push_back(*flaw);
  }
  if (all.empty()) {
    fail_machine("no C++ compiler is on the PATH, and tombola compiles each experiment; {}",
                 how_to_get_a_compiler);
  }
  fail_machine("tombola compiles each experiment, and has no compiler that it can use; {}\n    {}",
               how_to_get_a_compiler, joined(passed_over, "\n    "));
}

std::string compilers_stamp() {
  std::string stamp;
  for (const Compiler& compiler : candidates()) {
    for (const std::string& word : compiler.command) {
      stamp += word + "\n";
      if (const std::optional<Path> path = find_program(word)) {
        stamp += fmt::format("{} {}\n", path->string(),
                             std::filesystem::last_write_time(*path).time_since_epoch().count());
      }
    }
  }
  return stamp;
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

bool has_narrow_vectors(const std::vector<std::string>& command) {
  const std::vector<std::string> flags = processor_flags();
  // The flags that tombola chooses itself are all for wide vectors.
  if (!flags.empty() && environment("TOMBOLA_CPU_FLAGS").empty()) return false;
  std::vector<std::string> question = command;
  question.insert(question.end(), flags.begin(), flags.end());
  const std::string macros = list_macros(question).output;
  return macros.find("__AVX2__") == std::string::npos ||
         macros.find("__FMA__") == std::string::npos;
}

}  // namespace tombola
