// The figure of a sweep.
#include <algorithm>

#include "core/formats/numbers.hpp"
#include "core/formats/report/chart.hpp"
#include "core/formats/report/curve.hpp"
#include "core/formats/report/html.hpp"
#include "core/outcome/form.hpp"

namespace tombola::report {
namespace {

/// The values of the last swept name as numbers, if they all are; else their places among `labels`.
std::vector<double> swept_places(std::span<const Outcome> outcomes,
                                 std::vector<std::string>& labels) {
  std::vector<double> numbers;
  std::vector<double> places;
  for (const Outcome& outcome : outcomes) {
    const std::string& text = outcome.set.back().second;
    if (const std::optional<double> number = swept_number(text)) numbers.push_back(*number);
    places.push_back(static_cast<double>(std::ranges::find(labels, text) - labels.begin()));
    if (places.back() == static_cast<double>(labels.size())) labels.push_back(text);
  }
  if (numbers.size() < places.size()) return places;
  labels.clear();
  return numbers;
}

}  // namespace

std::string sweep_figure(std::span<const Outcome> outcomes, const std::string& output) {
  std::vector<std::string> labels;
  const std::vector<double> places = swept_places(outcomes, labels);
  std::vector<std::size_t> order(places.size());
  for (std::size_t k = 0; k < order.size(); ++k) order[k] = k;
  std::ranges::stable_sort(order, {}, [&](std::size_t k) { return places[k]; });

  std::vector<std::string> names;
  std::vector<Curve> curves;
  bool is_cut = false;
  std::string y_label;
  for (const std::size_t k : order) {
    const auto result = std::ranges::find(outcomes[k].outputs, output, &Result::name);
    if (result == outcomes[k].outputs.end()) continue;
    const bool is_index = form_of(*result) == Form::indices;
    y_label = is_index ? "total index" : result->kind;
    const Field* const values = result->find(is_index ? "total" : "value");
    for (std::size_t i = 0; values != nullptr && i < std::min(values->size(), most_series + 1);
         ++i) {
      std::vector<std::string> parts;
      for (std::size_t n = 0; n + 1 < outcomes[k].set.size(); ++n)
        parts.push_back(outcomes[k].set[n].first + " = " + outcomes[k].set[n].second);
      if (values->size() > 1) parts.push_back(series_name(*result, i));
      const auto series =
          static_cast<std::size_t>(std::ranges::find(names, joined(parts)) - names.begin());
      is_cut = is_cut || series == most_series;
      if (series == most_series) continue;
      if (series == names.size()) names.push_back(joined(parts));
      curves.resize(names.size());
      curves[series].add(places[k], *result, i);
    }
  }
  if (curves.empty()) return "";
  std::vector<double> all;
  for (const Curve& curve : curves) curve.extend(all);
  const auto [least, most] = std::ranges::minmax(places);
  Chart chart(labels.empty() ? Scale::over(places, least > 0 && most >= 100 * least)
                             : Scale::of_labels(labels),
              Scale::over(all));
  for (std::size_t series = 0; series < curves.size(); ++series) {
    const Curve& curve = curves[series];
    chart.band(curve.x, curve.low, curve.high, series_style(series));
    chart.line(curve.x, curve.value, series_style(series));
    for (std::size_t k = 0; k < curve.x.size() && curve.x.size() <= 100; ++k)
      chart.dot(curve.x[k], curve.value[k], series_style(series),
                rounded_to_error(curve.value[k], (curve.high[k] - curve.low[k]) / 4));
    if (curves.size() > 1) chart.key(names[series], series_style(series));
  }
  return figure(is_cut ? "The first 8 curves of the sweep, with 95% bands."
                       : "Across the sweep, with 95% bands.",
                chart.svg(outcomes[0].set.back().first, y_label));
}

}  // namespace tombola::report
