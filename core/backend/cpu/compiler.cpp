#include "core/backend/cpu/compiler.hpp"

#include <unistd.h>

#include <boost/tokenizer.hpp>
#include <map>

#include "core/backend/cache.hpp"
#include "core/backend/cpu/process.hpp"
#include "core/support/environment.hpp"
#include "core/support/signals.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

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

}  // namespace

std::vector<std::string> host_compiler() {
  const std::string chosen = environment("TOMBOLA_CXX");
  // A path with spaces in it needs no quotes when it stands alone.
  if (const std::optional<Path> path = find_program(chosen)) return {*path};
  if (std::vector<std::string> words = command_words(chosen); !words.empty()) {
    const std::optional<Path> path = find_program(words[0]);
    if (!path) fail_machine("TOMBOLA_CXX names the compiler '{}', which is not there", words[0]);
    words[0] = *path;
    return words;
  }
  for (const char* const name : {"g++", "c++", "clang++"}) {
    if (const std::optional<Path> path = find_program(name)) return {*path};
  }
  fail_machine(
      "no C++ compiler is on the PATH, and tombola compiles each experiment; install g++, or set "
      "TOMBOLA_CXX");
}

std::string compiler_stamp(const std::vector<std::string>& command) {
  std::string stamp;
  for (const std::string& word : command) {
    stamp += word + "\n";
    if (const std::optional<Path> path = find_program(word)) {
      stamp += fmt::format("{} {}\n", path->string(),
                           std::filesystem::last_write_time(*path).time_since_epoch().count());
    }
  }
  return stamp;
}

CompilerIdentity identify_compiler(const std::vector<std::string>& command) {
  const ProcessResult answer = list_macros(command);
  std::map<std::string_view, std::string_view> macros;
  for (const std::string_view line : split(answer.output, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() > 2 && words[0] == "#define") macros[words[1]] = words[2];
  }
  if (!answer.succeeded || !macros.contains("__cplusplus")) {
    fail_machine("'{}' does not work as a C++ compiler; install g++, or set TOMBOLA_CXX\n    {}",
                 joined(command, " "), printable(trimmed(answer.output).substr(0, 400)));
  }
  if (macros["__FINITE_MATH_ONLY__"] == "1" || macros.contains("__ASSOCIATIVE_MATH__")) {
    fail_machine(
        "the compiler '{}' uses fast math, which would hide invalid samples and change results; "
        "take that option out of TOMBOLA_CXX",
        joined(command, " "));
  }
  // Other compilers define GCC's macros too.
  if (macros.contains("__clang__")) {
    return {false, fmt::format("Clang {}.{}.{}", macros["__clang_major__"],
                               macros["__clang_minor__"], macros["__clang_patchlevel__"])};
  }
  if (!macros.contains("__GNUC__") || macros.contains("__EDG__"))
    return {false, "neither GCC nor Clang"};
  return {true, fmt::format("GCC {}.{}.{}", macros["__GNUC__"], macros["__GNUC_MINOR__"],
                            macros["__GNUC_PATCHLEVEL__"])};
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
