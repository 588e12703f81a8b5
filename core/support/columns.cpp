#include "core/support/columns.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace tombola {

std::string aligned(const std::vector<TextRow>& rows, int indent) {
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k + 1 < row.size(); ++k)
      widths[k] = std::max(widths[k], display_width(row[k]));
  }
  std::string text;
  for (const TextRow& row : rows) {
    std::string line(indent, ' ');
    for (std::size_t k = 0; k < row.size(); ++k) {
      line += row[k];
      if (k + 1 < row.size() && widths[k] > 0)
        line.append(widths[k] + 2 - display_width(row[k]), ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace tombola
