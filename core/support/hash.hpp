// The hash that names cache entries and checks results files.
#pragma once

#include <string>
#include <string_view>

namespace tombola {

/// 32 hexadecimal digits of XXH3.
std::string hash_of(std::string_view bytes);

}  // namespace tombola
