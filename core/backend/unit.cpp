#include "core/backend/unit.hpp"

#include <algorithm>
#include <filesystem>

#include "core/support/text.hpp"

namespace tombola {

void fail_to_compile(const Unit& unit, std::string_view compiler, const std::string& log) {
  constexpr std::size_t most_lines = 40;
  std::vector<std::string> lines;
  for (const std::string_view line : split(trimmed(log), '\n')) {
    const bool is_trail = line.starts_with("In file included") ||
                          trimmed(line).starts_with("from ") ||
                          line.ends_with("compilation of \"kernel.cu\".");
    if (lines.size() < most_lines && !is_trail) lines.push_back(printable(line.substr(0, 400)));
  }
  const auto has = [](const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
  };
  if (unit.plugin_headers.empty() || has(log, "No space left") || has(log, "Killed"))
    fail_machine("{} could not compile the kernel:\n{}", compiler, joined(lines, "\n"));

  // The generated source only calls the plugins, so an error there is in what their manifests say.
  const auto first =
      std::ranges::find_if(lines, [&](const std::string& line) { return has(line, "error"); });
  const bool in_a_call =
      first != lines.end() && (has(*first, "/kernel.cpp:") || first->starts_with("kernel.cu("));
  if (!in_a_call) fail({}, "a plugin does not compile:\n{}", joined(lines, "\n"));
  const std::string rest = joined({first, std::min(first + 2, lines.end())}, "\n");
  const auto named = std::ranges::find_if(
      unit.plugin_headers, [&](const PluginHeader& header) { return has(rest, header.scope); });
  const PluginHeader& blamed = named != unit.plugin_headers.end() ? *named : unit.plugin_headers[0];
  fail(blamed.position, "{}\n    {} says: {}", blamed.promise,
       std::filesystem::path(compiler).filename().string(), first->substr(first->find("error")));
}

}  // namespace tombola
