#include "core/support/installation.hpp"

#include <glob.h>

#include "core/support/environment.hpp"
#include "core/support/text.hpp"

namespace tombola {

std::vector<Path> matching_paths(const Path& folder, std::string_view pattern) {
  std::string escaped;
  for (const char letter : folder.string()) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  glob_t matches{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe without GLOB_TILDE.
  glob(fmt::format("{}/{}", escaped, pattern).c_str(), 0, nullptr, &matches);
  const std::vector<Path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  return paths;
}

Path own_prefix() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path().parent_path();
}

std::vector<Path> environment_prefixes() {
  std::vector<Path> prefixes{own_prefix(), environment("VIRTUAL_ENV"), environment("CONDA_PREFIX"),
                             Path(environment("HOME")) / ".local"};
  std::erase_if(prefixes, [](const Path& prefix) { return !prefix.is_absolute(); });
  return prefixes;
}

std::vector<Path> python_package_folders(std::string_view package) {
  std::vector<Path> found;
  const auto look_in = [&](const Path& site) {
    std::error_code unknown;
    if (site.is_absolute() && std::filesystem::is_directory(site / package, unknown))
      found.push_back(site / package);
  };
  look_in(own_prefix());  // As `pip install --target` lays things out.
  for (const Path& prefix : environment_prefixes()) {
    for (const Path& site : matching_paths(prefix, "lib*/python3*/*-packages")) look_in(site);
  }
  const std::string search = environment("PYTHONPATH");
  for (const std::string_view site : split(search, ':')) look_in(site);
  return found;
}

}  // namespace tombola
