// Compiles a unit with the host's C++ compiler, and loads it into this process for good.
#pragma once

#include "core/backend/unit.hpp"
#include "core/support/files.hpp"

namespace tombola {

enum class Purpose { kernel, host_part };

struct Library {
  void* entry = nullptr;
  Effort effort;
};

Library load_library(const Unit& unit, Purpose purpose, const char* entry);

/// $TOMBOLA_CXX, or else g++, c++ or clang++ on the PATH.
Path host_compiler();
/// The flags that choose the vector instructions: $TOMBOLA_CPU_FLAGS, or the best this CPU has.
std::vector<std::string> processor_flags();

}  // namespace tombola
