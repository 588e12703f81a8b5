// What the commands share: writing to the terminal, and reading numbers from options.
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "core/support/text.hpp"
#include "core/syntax/syntax.hpp"
#include "tools/cli/commands.hpp"

namespace tombola::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return;
  fail_machine("cannot write to standard output: {}", std::generic_category().message(errno));
}

bool prints_to_terminal() { return isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0; }

void tell(std::string_view message) { std::fputs(fmt::format("{}\n", message).c_str(), stderr); }

std::uint64_t whole_option(const std::string& option, const std::string& text) {
  const auto source = std::make_shared<const Source>(Source{option, text});
  const std::optional<std::uint64_t> number = exact_whole(parse_formula(text, {source, 0}));
  if (!number)
    fail({}, "{} must be a whole number from 0 to 2^64 - 1, not '{}'", option, printable(text));
  return *number;
}

}  // namespace tombola::cli
