#include "core/formats/binning_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/numbers.hpp"
#include "core/formats/public_fields.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Bins `first` up to `end`, joined `step` at a time.
struct Grouping {
  std::size_t first = SIZE_MAX;
  std::size_t end = 0;
  std::size_t step = 1;

  void include(std::size_t bin) {
    first = std::min(first, bin);
    end = std::max(end, bin + 1);
  }

  /// Returns the edges of the groups.
  std::vector<double> settle(const Field& edges, std::size_t most) {
    const std::size_t bins = edges.size() - 1;
    if (end == 0) *this = {0, bins};
    step = (end - first + most - 1) / most;
    // A step that divides the bins evenly keeps round edges round.
    for (std::size_t other = step; other < 2 * step; ++other) {
      if (bins % other != 0) continue;
      step = other;
      break;
    }
    first -= first % step;
    std::vector<double> coarse;
    for (std::size_t bin = first; bin < end + step; bin += step)
      coarse.push_back(edges.number(std::min(bin, bins)));
    return coarse;
  }
};

}  // namespace

CoarseHistogram coarsened(const Result& histogram, std::size_t most_columns,
                          std::size_t most_rows) {
  const Field& slots = histogram["slots"];
  const bool two = axis_count(histogram) == 2;
  const Field& x_edges = histogram[two ? "x_edges" : "edges"];
  const std::size_t x_slots = x_edges.size() + 1;
  const std::size_t y_slots = two ? histogram["y_edges"].size() + 1 : 1;
  CoarseHistogram coarse;
  const auto for_each_bin = [&](auto use) {
    coarse.inside = coarse.below = coarse.above = 0;
    for (std::size_t at = 0; at < slots.size(); ++at) {
      const double count = slots.number(at);
      if (count == 0) continue;
      const std::size_t i = at / y_slots % x_slots;
      const std::size_t j = at % y_slots;
      const bool inside = i > 0 && i + 1 < x_slots && (!two || (j > 0 && j + 1 < y_slots));
      (inside ? coarse.inside : (i == 0 && !two ? coarse.below : coarse.above)) += count;
      if (inside) use(at / (x_slots * y_slots), i - 1, two ? j - 1 : 0, count);
    }
  };

  Grouping x;
  Grouping y;
  for_each_bin([&](std::size_t /*item*/, std::size_t i, std::size_t j, double /*count*/) {
    x.include(i);
    y.include(j);
  });
  coarse.column_edges = x.settle(x_edges, most_columns);
  if (two) coarse.row_edges = y.settle(histogram["y_edges"], most_rows);
  coarse.has_joined_bins = x.step > 1 || y.step > 1;
  const std::size_t items = histogram["used"].size();
  const std::size_t item_step = (items + most_rows - 1) / most_rows;
  for (std::size_t item = 0; item < items && !two; item += item_step)
    coarse.row_names.push_back(printable(item_name(histogram, item)));
  coarse.counts.resize(coarse.columns() *
                       (two ? coarse.row_edges.size() - 1 : coarse.row_names.size()));
  for_each_bin([&](std::size_t item, std::size_t i, std::size_t j, double count) {
    if (!two && item % item_step != 0) return;
    coarse.counts[(two ? (j - y.first) / y.step : item / item_step) * coarse.columns() +
                  (i - x.first) / x.step] += count;
  });
  return coarse;
}

std::string outside_text(const Result& histogram, const CoarseHistogram& coarse) {
  if (coarse.below == 0 && coarse.above == 0) return "";
  const auto amount = [&](double count) {
    return histogram.find("variances") != nullptr ? "a weight of " + significant(count, 4)
                                                  : with_commas(static_cast<u64>(count));
  };
  std::string text = fmt::format("{} fell outside the range", amount(coarse.above));
  if (axis_count(histogram) == 1) {
    const Field& edges = histogram["edges"];
    text = fmt::format("{} fell below {}, and {} at or above {}", amount(coarse.below),
                       significant(edges.number(0), 7), amount(coarse.above),
                       significant(edges.number(edges.size() - 1), 7));
  }
  return histogram["automatic_range"].count() == 1
             ? text + "; the range was chosen from a pilot sample, so give range= to widen it"
             : text;
}

}  // namespace tombola
