#include "core/backend/unit.hpp"

#include "core/support/text.hpp"

namespace tombola {

void fail_to_compile(const Unit& unit, std::string_view compiler, const std::string& log) {
  constexpr std::size_t most_lines = 40;
  std::vector<std::string> lines;
  for (const std::string_view line : split(trimmed(log), '\n')) {
    if (lines.size() < most_lines) lines.push_back(printable(line.substr(0, 400)));
  }
  const bool machine =
      log.find("No space left") != std::string::npos || log.find("Killed") != std::string::npos;
  if (!unit.plugin_headers.empty() && !machine) {
    fail({}, "a plugin does not compile, or lacks a function that its manifest promises:\n{}",
         joined(lines, "\n"));
  }
  fail_machine("{} could not compile the kernel:\n{}", compiler, joined(lines, "\n"));
}

}  // namespace tombola
