// Something to compile, for either device.
#pragma once

#include <string>
#include <vector>

#include "core/support/error.hpp"

namespace tombola {

/// A user's plugin.
struct PluginHeader {
  std::string path;
  /// The error to give if it compiles, but the calls of it do not.
  Position position;
  std::string promise;
  /// What marks a call of it in the source.
  std::string scope;
};

struct Unit {
  /// It includes embedded headers by name.
  std::string source;
  /// The user's plugins. The compiler is told to read them first, so no path enters the source.
  std::vector<PluginHeader> plugin_headers;
  /// Their text and that of all they include, which the cache must know.
  std::vector<std::shared_ptr<const Source>> plugin_sources;
  /// The paths of the shared libraries that they call.
  std::vector<std::string> libraries;
  /// Whether it runs so briefly that compiling fast matters more than running fast.
  bool runs_briefly = false;
  /// Whether it is short and holds no arrays, so that more warps gain more than more registers.
  bool light = false;
};

/// What getting compiled code took.
struct Effort {
  bool compiled = false;
  double seconds = 0;

  Effort& operator+=(const Effort& other) {
    return *this = {compiled || other.compiled, seconds + other.seconds};
  }
};

/// Blames the user's plugins if there are any, and else the machine.
[[noreturn]] void fail_to_compile(const Unit& unit, std::string_view compiler,
                                  const std::string& log);

}  // namespace tombola
