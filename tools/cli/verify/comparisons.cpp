#include "tools/cli/verify/comparisons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numeric>

#include "core/support/text.hpp"

namespace tombola::cli {

std::string difference(const Value& a, const Value& b, u64 first_sample, std::string_view first,
                       std::string_view second, double tolerance, double allowed) {
  std::string example;
  double rows = 0;
  for (i64 at = 0; at < a.shape.size(); ++at) {
    const double x = a.items[at];
    const double y = b.items[at];
    if (x == y || (std::isnan(x) && std::isnan(y)) ||
        (std::isfinite(x) && std::fabs(x - y) <= tolerance * std::max(1.0, std::fabs(x))))
      continue;
    if (rows++ == 0) {
      example = fmt::format("item {} of sample {} is {} {}, and {} {}", at % a.shape.columns,
                            first_sample + at / a.shape.columns, number_text(x), first,
                            number_text(y), second);
    }
    at += a.shape.columns - 1 - at % a.shape.columns;
  }
  return rows > allowed * static_cast<double>(a.shape.rows) ? example : "";
}

std::string first_outside(const Value& rows, u64 first_sample,
                          const std::function<bool(double)>& fits) {
  const i64 at = std::ranges::find_if_not(rows.items, fits) - rows.items.begin();
  if (at == rows.shape.size()) return "";
  return fmt::format("item {} of sample {} is {}", at % rows.shape.columns,
                     first_sample + at / rows.shape.columns, number_text(rows.items[at]));
}

std::string unevenness(const std::vector<double>& counts, const std::vector<double>& expected,
                       std::string_view what, double slack) {
  // Cells that expect few are pooled with the next.
  double statistic = 0;
  double cells = 0;
  double seen = 0;
  double due = 0;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    seen += counts[k];
    due += expected[k];
    if (due < 20) continue;
    statistic += (seen - due) * (seen - due) / due;
    ++cells;
    seen = due = 0;
  }
  if (cells < 2 || boost::math::gamma_q((cells - 1) / 2, statistic / slack / 2) > 1e-7) return "";
  return fmt::format(
      "{} do not occur as often as they should: chi-square is {:.0f}, where about {} is due", what,
      statistic, cells - 1);
}

std::string unevenness(const std::vector<double>& counts, std::string_view what, double slack) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  return unevenness(counts, std::vector(counts.size(), total / static_cast<double>(counts.size())),
                    what, slack);
}

}  // namespace tombola::cli
