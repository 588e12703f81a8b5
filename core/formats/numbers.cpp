#include "core/formats/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/support/text.hpp"

namespace tombola {
namespace {

int exponent_of(double x) { return static_cast<int>(std::floor(std::log10(std::fabs(x)))); }

/// `x` to the place of the second digit of `error`, in the notation that suits numbers of `size`.
std::string rounded_beside(double x, double error, double size) {
  if (!std::isfinite(x) || !(error > 0) || std::isinf(error))
    return significant(x, error == 0 ? 10 : 7);
  const int first = exponent_of(std::max(size, error));
  const int last = std::max(exponent_of(error) - 1, first - 15);
  if (first < -6 || first > 14 || last > 5)
    return x == 0 ? "0" : fmt::format("{:.{}e}", x, std::max(exponent_of(x) - last, 0));
  const double unit = std::pow(10, last);
  return fmt::format("{:.{}f}",
                     last > 0 || std::fabs(x) < unit ? std::rint(x / unit) * unit + 0.0 : x,
                     std::max(-last, 0));
}

}  // namespace

std::string significant(double x, int digits) {
  if (std::isnan(x)) return "unknown";
  return x == std::floor(x) && std::fabs(x) < 1e15 ? number_text(x)
                                                   : fmt::format("{:.{}g}", x, digits);
}

std::string rounded_to_error(double x, double error) {
  return rounded_beside(x, error, std::fabs(x));
}

std::string interval_text(double low, double high, double error) {
  const auto size_of = [](double x) { return std::isfinite(x) ? std::fabs(x) : 0; };
  const double size = std::max(size_of(low), size_of(high));
  return fmt::format("{} to {}", rounded_beside(low, error, size),
                     rounded_beside(high, error, size));
}

std::string with_error_text(double value, double error) {
  std::string text = rounded_to_error(value, error);
  if (!(error > 0) || std::isnan(value)) return text;
  // In the same notation as the value, so that their digits line up.
  const bool is_fixed = text.find('e') == std::string::npos && error < 1 && error > 1e-12;
  return fmt::format("{} ± {}", text,
                     is_fixed ? fmt::format("{:.{}f}", error, 1 - exponent_of(error))
                              : rounded_to_error(error, error));
}

std::string duration_text(double seconds) {
  if (seconds < 10) return fmt::format("{:.2g} s", seconds);
  if (!(seconds < 3.15e7)) return fmt::format("{:.2g} years", seconds / 3.156e7);
  const long whole = std::lround(seconds);
  if (whole < 100) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  if (whole < 172800) return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
  return fmt::format("{} days", whole / 86400);
}

}  // namespace tombola
