// The kernel headers and built-in plugins, which the build copies into the program.
#pragma once

#include <span>
#include <string_view>

namespace tombola {

struct EmbeddedFile {
  /// As an #include names it.
  std::string_view name;
  std::string_view text;
};

std::span<const EmbeddedFile> embedded_files();
/// Changes whenever any of them does.
std::string_view embedded_hash();
std::string_view version();

/// The text of another file of the source tree that the program carries; empty if there is none.
std::string_view resource(std::string_view name);

}  // namespace tombola
