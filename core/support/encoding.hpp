// Text files, however they were saved.
#pragma once

#include "core/support/files.hpp"

namespace tombola {

/// ASCII's substitute character, which stands for a byte that is not text.
inline constexpr char stray_mark = '\x1a';
enum class StrayBytes { refuse, mark };

/// UTF-8 with \n line ends, from UTF-8, UTF-16 or Windows-1252 with any line ends.
std::string decoded_text(std::string bytes, const Path& path,
                         StrayBytes strays = StrayBytes::refuse);

}  // namespace tombola
