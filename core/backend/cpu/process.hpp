// Runs another program, such as the compiler.
#pragma once

#include <vector>

#include "core/support/files.hpp"

namespace tombola {

struct ProcessResult {
  bool succeeded = false;
  /// Standard output and standard error together.
  std::string output;
};

/// Runs `command`, whose first word is a path, without a shell. Its temporary files go in `folder`.
/// A signal that a SignalTrap notes ends it and all that it started, and throws Interrupted.
ProcessResult run_process(const std::vector<std::string>& command, const Path& folder);

}  // namespace tombola
