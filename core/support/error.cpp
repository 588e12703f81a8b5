#include "core/support/error.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace tombola {

std::string diagnostic(const Position& position, std::string_view severity,
                       std::string_view cause) {
  if (!position.source) return fmt::format("tombola: {}: {}", severity, cause);
  const std::string_view text = position.source->text;
  const std::string_view before = text.substr(0, std::min(position.offset, text.size()));
  const std::size_t start = before.rfind('\n') + 1;
  const std::size_t end = std::min(text.find('\n', start), text.size());
  const auto line = std::ranges::count(before, '\n') + 1;
  const std::size_t column = character_count(before.substr(start)) + 1;

  // Of a long line, show the part around the place.
  constexpr std::size_t reach = 100;
  const auto boundary = [&](std::size_t at) {
    while (at < end && is_continuation(text[at])) ++at;
    return at;
  };
  const std::size_t from = boundary(before.size() - std::min(before.size() - start, reach));
  const std::size_t to = boundary(std::min(end, before.size() + reach));
  const std::size_t indent = display_width(printable(text.substr(from, before.size() - from)));
  return fmt::format("{}:{}:{}: {}: {}\n    {}\n    {}^", position.source->name, line, column,
                     severity, cause, printable(text.substr(from, to - from)),
                     std::string(indent, ' '));
}

}  // namespace tombola
