#include "core/formats/report/html.hpp"

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace tombola::report {

std::string escaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [c, length] = first_character(text);
    if (length == 0 || (c < ' ' && c != '\n' && c != '\t')) {
      result += "\ufffd";
    } else if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string shortened(std::string_view text, std::size_t length) {
  if (character_count(text) <= length) return escaped(text);
  std::size_t end = 0;
  for (std::size_t count = 0; count < length; ++end) count += is_continuation(text[end]) ? 0 : 1;
  return escaped(text.substr(0, end - 1)) + "…";
}

std::string paragraph(std::string_view text, std::string_view style) {
  return text.empty() ? "" : fmt::format("<p class='{}'>{}</p>\n", style, escaped(text));
}

std::string listing(std::string_view text) { return fmt::format("<pre>{}</pre>\n", escaped(text)); }

std::string html_table(const TextTable& table) {
  const auto row = [](const TextRow& cells, std::string_view tag) {
    std::string text = "<tr>";
    for (const std::string& cell : cells) text += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    return text + "</tr>\n";
  };
  std::string text = "<div class='table'><table>\n";
  if (!table.header.empty()) text += row(table.header, "th");
  for (const TextRow& cells : table.rows) text += row(cells, "td");
  text += "</table></div>\n";
  if (table.left_out == 0) return text;
  return text + paragraph(fmt::format("There are {} more rows; tombola export writes them all.",
                                      with_commas(table.left_out)));
}

std::string figure(std::string_view caption, std::string_view content) {
  return fmt::format("<figure>{}<figcaption>{}</figcaption></figure>\n", content, escaped(caption));
}

std::string folded(std::string_view summary, std::string_view content) {
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", escaped(summary), content);
}

}  // namespace tombola::report
