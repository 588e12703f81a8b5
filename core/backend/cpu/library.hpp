// Compiles a unit with the host's C++ compiler, and loads it into this process for good.
#pragma once

#include "core/backend/unit.hpp"
#include "core/support/files.hpp"

namespace tombola {

enum class Purpose { kernel, host_part };

struct Library {
  void* entry = nullptr;
  /// The stack frames of all its functions together, which no call without recursion exceeds.
  std::uint64_t frame_bytes = 0;
  Effort effort;
};

Library load_library(const Unit& unit, Purpose purpose, const char* entry);

}  // namespace tombola
