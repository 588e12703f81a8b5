// Small helpers for UTF-8 text and for wording messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tombola {

inline bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
std::size_t character_count(std::string_view text);
/// In columns of a terminal, where a Chinese character takes two and a combining accent none.
std::size_t display_width(std::string_view text);

/// The character at the start of `text` and its length in bytes, which is 0 if it is not UTF-8.
std::pair<char32_t, std::size_t> first_character(std::string_view text);

/// Without spaces, no-break ones included, at either end.
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// With control characters as spaces, so that a user's text cannot drive the terminal.
std::string printable(std::string_view text);
/// As one word of a POSIX shell.
std::string shell_word(std::string_view text);

/// 1,234,567
std::string with_commas(std::uint64_t n);
/// "1 item", "2,000 items"
std::string counted(std::uint64_t n, std::string_view noun);
/// The shortest text that reads back as `x`; whole numbers below 1e16 are written in full.
std::string number_text(double x);
/// The whole of `text` as a decimal number, whatever the locale.
std::optional<double> read_number(std::string_view text);

/// "; did you mean 'radius'?" if a known name is near, else "; the KIND are a, b, c" if few are
/// known, else nothing.
std::string suggestion(std::string_view name, const std::vector<std::string>& known,
                       std::string_view kind = "");

}  // namespace tombola
