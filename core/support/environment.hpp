// Environment variables.
#pragma once

#include <cstdlib>
#include <string>

namespace tombola {

/// The variable's value, or nothing if it is unset.
inline std::string environment(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): never set here.
  return value == nullptr ? "" : value;
}

}  // namespace tombola
