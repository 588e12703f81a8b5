#pragma once

#include <stdexcept>
#include <string>

namespace tombola {

/// Refuses an argument of one of the library's calls.
inline void require_argument(bool holds, const char* rule) {
  if (!holds) throw std::invalid_argument(std::string("tombola: ") + rule);
}

}  // namespace tombola
