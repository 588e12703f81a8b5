#include "core/data/cell_number.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "core/support/text.hpp"

namespace tombola {

std::optional<double> cell_number(std::string_view text, char decimal) {
  const auto skip = [&](std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
  };
  std::string plain;
  if (skip("-") || skip("\u2212")) {
    plain = "-";
  } else {
    skip("+");
  }
  const auto take_digits = [&] {
    const auto count =
        static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    plain += text.substr(0, count);
    text.remove_prefix(count);
    return count;
  };
  const bool leading_zero = text.starts_with('0');
  const std::size_t leading = take_digits();
  while (skip(decimal == '.' ? "," : ".") || skip(" ") || skip("\u00a0") || skip("\u202f") ||
         skip("'") || skip("\u2019")) {
    if (leading == 0 || leading > 3 || leading_zero || take_digits() != 3) return std::nullopt;
  }
  if (skip({&decimal, 1})) plain += '.';
  if (text.starts_with('-') || text.starts_with('+')) return std::nullopt;
  const std::optional<double> number = read_number(plain.append(text));
  return number && std::isnan(*number) ? std::nullopt : number;
}

bool is_cell_number(std::string_view text) {
  return cell_number(text, '.') || cell_number(text, ',');
}

bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 12> words{"",    "NA",   "N/A",  "n/a", "#N/A", "NaN",
                                                   "nan", "null", "NULL", "-",   ".",    "?"};
  return std::ranges::find(words, text) != words.end();
}

}  // namespace tombola
