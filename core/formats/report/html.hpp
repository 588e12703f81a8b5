// The pieces of a page. Whatever comes from a results file must pass through `escaped`.
#pragma once

#include "core/formats/tables.hpp"

namespace tombola::report {

std::string escaped(std::string_view text);
/// Cut to about `length` characters, and escaped.
std::string shortened(std::string_view text, std::size_t length);

std::string paragraph(std::string_view text, std::string_view style = "note");
std::string listing(std::string_view text);
std::string html_table(const TextTable& table);

// The first argument of these is text, and the second is markup.
std::string figure(std::string_view caption, std::string_view content);
std::string folded(std::string_view summary, std::string_view content);

}  // namespace tombola::report
