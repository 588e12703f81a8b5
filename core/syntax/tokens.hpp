// Cuts a formula into numbers, texts, names and symbols.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/support/error.hpp"

namespace tombola {

struct Token {
  enum class Kind { number, text, name, symbol, end };

  Kind kind;
  std::string text;
  Position position;
};

/// `locate` gives the position of a byte of `text`; it is asked in ascending order.
/// The last token is an `end`.
std::vector<Token> tokens_of(std::string_view text,
                             const std::function<Position(std::size_t)>& locate);

/// The length in bytes of the name at the start of `text`; 0 if there is none.
std::size_t name_length(std::string_view text);

}  // namespace tombola
