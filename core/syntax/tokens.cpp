#include "core/syntax/tokens.hpp"

#include <array>
#include <clocale>
#include <cwctype>

#include "core/support/text.hpp"

namespace tombola {
namespace {

bool is_letter(char32_t c) {
  if (c < 0x80) return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const bool is_accent = c >= 0x300 && c < 0x370;
  return is_accent || unicode == nullptr || iswalpha_l(c, unicode) != 0;
}

std::size_t number_length(std::string_view text) {
  std::size_t end = 0;
  const auto digits = [&] {
    while (end < text.size() && (is_digit(text[end]) || text[end] == '_')) ++end;
  };
  const auto digit_at = [&](std::size_t i) { return i < text.size() && is_digit(text[i]); };
  if (!digit_at(0) && !(text.starts_with('.') && digit_at(1))) return 0;
  digits();
  if (text.substr(end).starts_with('.') && !text.substr(end).starts_with("..")) ++end;
  digits();
  if (text.substr(end).find_first_of("eE") == 0) {
    const std::size_t sign = text.substr(end + 1).find_first_of("+-") == 0 ? 1 : 0;
    if (digit_at(end + 1 + sign)) {
      end += 1 + sign;
      digits();
    }
  }
  return end;
}

[[noreturn]] void refuse_character(std::string_view rest, const Position& position) {
  using Advice = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Advice, 16> advice{{{"&", "and"},
                                           {"|", "or"},
                                           {"!", "not"},
                                           {"~", "not"},
                                           {"?", "where(condition, a, b)"},
                                           {":", "a range as 2..5"},
                                           {"−", "-"},
                                           {"–", "-"},
                                           {"×", "*"},
                                           {"·", "*"},
                                           {"≤", "<="},
                                           {"≥", ">="},
                                           {"²", "^2"},
                                           {"“", "straight quotes"},
                                           {"‘", "straight quotes"},
                                           {";", "commas between arguments"}}};
  for (const auto& [wrong, right] : advice) {
    if (rest.starts_with(wrong)) fail(position, "formulas have no '{}'; write {}", wrong, right);
  }
  fail(position, "unexpected character '{}'",
       printable(rest.substr(0, first_character(rest).second)));
}

}  // namespace

std::size_t name_length(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size()) {
    const auto [code, length] = first_character(text.substr(end));
    if (length == 0 || !(is_letter(code) || (end > 0 && is_digit(text[end])))) break;
    end += length;
  }
  return end;
}

std::vector<Token> tokens_of(std::string_view text,
                             const std::function<Position(std::size_t)>& locate) {
  constexpr std::array<std::string_view, 23> symbols{"**", "//", "..", "<=", ">=", "==", "!=", "+",
                                                     "-",  "*",  "/",  "%",  "@",  "^",  "<",  ">",
                                                     "(",  ")",  "[",  "]",  ",",  "=",  "."};
  std::vector<Token> tokens;
  for (std::string_view rest = trimmed(text); !rest.empty(); rest = trimmed(rest)) {
    const Position position = locate(rest.data() - text.data());
    Token::Kind kind = Token::Kind::number;
    std::size_t length = number_length(rest);
    if (length == 0) {
      kind = Token::Kind::name;
      length = name_length(rest);
    }
    if (rest.front() == '"' || rest.front() == '\'') {
      kind = Token::Kind::text;
      length = rest.find(rest.front(), 1) + 1;
      if (length == 0) fail(position, "this quote is never closed");
    }
    for (const std::string_view symbol : symbols) {
      if (length != 0 || !rest.starts_with(symbol)) continue;
      kind = Token::Kind::symbol;
      length = symbol.size();
    }
    if (length == 0) refuse_character(rest, position);
    const std::size_t quotes = kind == Token::Kind::text ? 1 : 0;
    tokens.push_back({kind, std::string(rest.substr(quotes, length - 2 * quotes)), position});
    rest.remove_prefix(length);
  }
  tokens.push_back({Token::Kind::end, "", locate(text.size())});
  return tokens;
}

}  // namespace tombola
