// Errors that a user sees, and the places in their files that they point at.
#pragma once

#include <fmt/core.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace tombola {

/// A file, or a command-line option, that holds the user's text.
struct Source {
  std::string name;
  std::string text;
};

struct Position {
  std::shared_ptr<const Source> source;
  /// In bytes from the start of the text.
  std::size_t offset = 0;
};

/// `file:line:column: severity: cause`, then the line with a mark under the place.
std::string diagnostic(const Position& position, std::string_view severity, std::string_view cause);

enum class ExitStatus { done = 0, machine_failed = 1, wrong_input = 2, invalid_samples = 3 };

/// `what()` is the whole message, ready to print.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const Position& position, std::string cause)
      : std::runtime_error(diagnostic(position, "error", cause)),
        status_(status),
        cause_(std::move(cause)) {}

  /// The same error, with a note on a line of its own after it.
  Error(const Error& error, const Position& position, std::string_view note)
      : std::runtime_error(error.what() + ("\n" + diagnostic(position, "note", note))),
        status_(error.status_),
        cause_(error.cause_) {}

  ExitStatus status() const { return status_; }
  const std::string& cause() const { return cause_; }

 private:
  ExitStatus status_;
  std::string cause_;
};

/// The command, the experiment or its data is wrong. The position may be empty.
template <class... Arguments> [[noreturn]] void fail(const Position& position,
                                                     fmt::format_string<Arguments...> cause,
                                                     Arguments&&... arguments) {
  throw Error(ExitStatus::wrong_input, position,
              fmt::format(cause, std::forward<Arguments>(arguments)...));
}

/// The disk, the compiler or the GPU failed.
template <class... Arguments>
[[noreturn]] void fail_machine(fmt::format_string<Arguments...> cause, Arguments&&... arguments) {
  throw Error(ExitStatus::machine_failed, {},
              fmt::format(cause, std::forward<Arguments>(arguments)...));
}

}  // namespace tombola
