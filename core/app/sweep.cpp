#include "core/app/sweep.hpp"

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr std::size_t most_points = 10'000;

std::vector<std::string> values_of(std::string_view list) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  for (const char c : list) {
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == ',' && depth == 0) {
      values.emplace_back();
      continue;
    } else {
      depth += (c == '(' || c == '[' ? 1 : 0) - (c == ')' || c == ']' ? 1 : 0);
    }
    values.back() += c;
  }
  for (std::string& value : values) value = std::string(trimmed(value));
  return values;
}

}  // namespace

std::vector<Pairs> sweep_points(const std::vector<std::string>& sweeps) {
  std::vector<Pairs> points(1);
  for (const std::string& sweep : sweeps) {
    const std::size_t equals = sweep.find('=');
    const std::vector<std::string> values = values_of(std::string_view(sweep).substr(equals + 1));
    if (equals == std::string::npos || std::ranges::any_of(values, &std::string::empty)) {
      fail({}, "--sweep takes NAME=A,B,C, not '{}'", printable(sweep));
    }
    const std::string name(trimmed(sweep.substr(0, equals)));
    if (std::ranges::count(points[0], name, &Pairs::value_type::first) > 0)
      fail({}, "'{}' is swept twice", printable(name));
    if (points.size() * values.size() > most_points)
      fail({}, "a sweep may have {} points at most", with_commas(most_points));
    for (const Pairs& earlier : std::exchange(points, {})) {
      for (const std::string& value : values)
        points.emplace_back(earlier).emplace_back(name, value);
    }
  }
  return points;
}

}  // namespace tombola
