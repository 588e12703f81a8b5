// Finds the host's C++ compiler, and asks it what it is.
#pragma once

#include <vector>

#include "core/support/files.hpp"

namespace tombola {

/// The path of a program, then its arguments: $TOMBOLA_CXX, or else g++, c++ or clang++ on the PATH.
std::vector<std::string> host_compiler();

/// It changes when a program that the command names is replaced. Unlike `identify_compiler` it starts
/// no process, which would take longer than a cached run.
std::string compiler_stamp(const std::vector<std::string>& command);

struct CompilerIdentity {
  bool is_gcc = false;
  /// Such as "GCC 12.2.0".
  std::string name;
};

/// From its predefined macros. This fails if the command is no compiler that tombola can use.
CompilerIdentity identify_compiler(const std::vector<std::string>& command);

/// The flags that choose the vector instructions: $TOMBOLA_CPU_FLAGS, or the best this CPU has.
std::vector<std::string> processor_flags();
/// Whether kernels get vectors of only two doubles from this compiler, as under SSE2 and NEON.
bool has_narrow_vectors(const std::vector<std::string>& command);

}  // namespace tombola
