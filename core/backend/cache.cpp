#include "core/backend/cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <optional>

#include "core/support/embedded.hpp"
#include "core/support/environment.hpp"
#include "core/support/hash.hpp"
#include "core/support/stopwatch.hpp"

namespace tombola {
namespace {

constexpr std::size_t hash_length = 32;

/// Code is loaded from it, so it must be the user's own, and not open to all for writing.
bool is_usable(const Path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & S_IWOTH) == 0 &&
         access(folder.c_str(), W_OK | X_OK) == 0;
}

std::string key_of(const Unit& unit, std::string_view toolchain) {
  std::string all = hash_of(embedded_hash()) + hash_of(toolchain) + hash_of(unit.source);
  for (const PluginHeader& header : unit.plugin_headers)
    all += hash_of(Path(header.path).filename().string());
  for (const auto& source : unit.plugin_sources) all += hash_of(source->text);
  for (const std::string& library : unit.libraries) all += hash_of(library);
  return hash_of(all);
}

std::optional<std::string> read_entry(const Path& path) {
  try {
    std::string bytes = read_file(path, 1 << 30);
    if (bytes.size() <= hash_length) return std::nullopt;
    const std::string hash = bytes.substr(bytes.size() - hash_length);
    bytes.resize(bytes.size() - hash_length);
    return hash == hash_of(bytes) ? std::optional(std::move(bytes)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Path configured_cache() {
  if (const std::string own = environment("TOMBOLA_CACHE"); !own.empty())
    return std::filesystem::absolute(own);
  if (const std::string all = environment("XDG_CACHE_HOME"); !all.empty())
    return std::filesystem::absolute(all) / "tombola";
  const std::string home = environment("HOME");
  return home.empty() ? Path() : Path(home) / ".cache" / "tombola";
}

const Path& cache_folder() {
  static const Path configured = configured_cache();
  static const bool usable = !configured.empty() && is_usable(configured);
  if (usable) return configured;
  static const TemporaryFolder temporary;
  return temporary.path();
}

CacheEntry cached(const Unit& unit, std::string_view toolchain, std::string_view extension,
                  const std::function<std::string()>& compile) {
  const Stopwatch stopwatch;
  const std::string key = key_of(unit, toolchain);
  CacheEntry entry{.path = cache_folder() / (key + std::string(extension))};
  if (std::optional<std::string> code = read_entry(entry.path)) {
    entry.code = *std::move(code);
  } else {
    replace_file(cache_folder() / (key + ".cpp"), unit.source);
    entry.code = compile();
    replace_file(entry.path, entry.code + hash_of(entry.code));
    entry.effort.compiled = true;
  }
  entry.effort.seconds = stopwatch.seconds();
  return entry;
}

}  // namespace tombola
