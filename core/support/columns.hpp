// Text in columns.
#pragma once

#include <string>
#include <vector>

namespace tombola {

using TextRow = std::vector<std::string>;

/// Columns lined up, two spaces apart.
std::string aligned(const std::vector<TextRow>& rows, int indent);

}  // namespace tombola
