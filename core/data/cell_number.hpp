// Numbers as spreadsheets write them.
#pragma once

#include <optional>
#include <string_view>

namespace tombola {

/// The cell as a number with `decimal` ('.' or ',') as its decimal mark. The other mark, a space or
/// an apostrophe may part groups of three digits.
std::optional<double> cell_number(std::string_view text, char decimal);

/// Whether it is a number with either mark.
bool is_cell_number(std::string_view text);

/// Empty, or one of the usual words for a missing value.
bool is_missing(std::string_view text);

}  // namespace tombola
