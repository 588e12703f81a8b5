// Finds the host's C++ compiler, and asks it what it is.
#pragma once

#include <vector>

#include "core/support/files.hpp"

namespace tombola {

struct Compiler {
  /// The path of a program, then its arguments.
  std::vector<std::string> command;
  /// The command that links what it compiles; empty if it links by itself.
  std::vector<std::string> linker;
  bool is_gcc = false;
  bool is_clang = false;
  /// Such as "GCC 12.2.0".
  std::string name;
  /// Why each compiler that would have been preferred was passed over.
  std::vector<std::string> passed_over;

  /// The command, as messages show it.
  std::string text() const;
};

/// $TOMBOLA_CXX, or else the first that tombola can use of g++, c++ and clang++ on the PATH and the
/// Clang in pip's ziglang package. If there is none, the error says how to get one.
Compiler host_compiler();

/// It changes when one of those programs comes, goes or is replaced. Unlike `host_compiler` it starts
/// no process, which would take longer than a cached run.
std::string compilers_stamp();

/// The flags that choose the vector instructions: $TOMBOLA_CPU_FLAGS, or the best this CPU has.
std::vector<std::string> processor_flags();
/// Whether kernels get vectors of only two doubles from this compiler, as under SSE2 and NEON.
bool has_narrow_vectors(const std::vector<std::string>& command);

}  // namespace tombola
