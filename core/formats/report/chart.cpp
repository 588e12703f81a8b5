#include "core/formats/report/chart.hpp"

#include <algorithm>
#include <cmath>

#include "core/formats/report/html.hpp"
#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace tombola::report {
namespace {

constexpr double chart_width = 560;
constexpr double right_edge = chart_width - 24;
constexpr double top_edge = 18;
constexpr double bottom_margin = 42;
constexpr std::size_t longest_label = 22;

/// 1, 2 or 5 times a power of ten.
double round_step(double least) {
  const double unit = std::pow(10, std::floor(std::log10(least)));
  return unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
}

std::string tip_of(std::string_view tip) {
  return tip.empty() ? "" : fmt::format("<title>{}</title>", escaped(tip));
}

}  // namespace

Scale Scale::over(std::span<const double> values, bool log, double margin) {
  Scale scale;
  scale.log_ = log;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double value : values) {
    const double x = log ? std::log10(value) : value;
    if (!std::isfinite(x)) continue;
    low = std::min(low, std::clamp(x, -1e306, 1e306));
    high = std::max(high, std::clamp(x, -1e306, 1e306));
  }
  if (low > high) return scale;
  double spare = margin * (high - low);
  if (high - low <= std::max(1e-14 * std::fabs(high), 1e-300))
    spare = log || high == 0 ? 0.5 : std::max(std::fabs(high) / 10, 1e-300);
  scale.low_ = low - spare;
  scale.high_ = high + spare;
  return scale;
}

Scale Scale::of_labels(std::vector<std::string> labels) {
  Scale scale;
  scale.low_ = -0.5;
  scale.high_ = static_cast<double>(std::max<std::size_t>(labels.size(), 1)) - 0.5;
  scale.labels_ = std::move(labels);
  return scale;
}

double Scale::share(double x) const {
  if (log_) x = x <= 0 ? -HUGE_VAL : std::log10(x);
  return std::clamp((x - low_) / (high_ - low_), 0.0, 1.0);
}

std::vector<std::pair<double, std::string>> Scale::ticks() const {
  std::vector<std::pair<double, std::string>> ticks;
  for (std::size_t k = 0; k < labels_.size(); ++k) ticks.emplace_back(k, labels_[k]);
  if (has_labels()) return ticks;
  const bool by_decades = log_ && high_ - low_ > 2.5;
  if (log_ && !by_decades && high_ - low_ > 0.8) {
    for (int decade = static_cast<int>(std::floor(low_)); decade <= high_; ++decade) {
      for (const double digit : {1, 2, 5}) {
        const double x = digit * std::pow(10, decade);
        if (share(x) > 0 && share(x) < 1) ticks.emplace_back(x, fmt::format("{:g}", x));
      }
    }
    return ticks;
  }
  const double low = log_ && !by_decades ? std::pow(10, low_) : low_;
  const double high = log_ && !by_decades ? std::pow(10, high_) : high_;
  const double size = std::max(std::fabs(low), std::fabs(high));
  const int digits = std::clamp(static_cast<int>(std::log10(size / (high - low))) + 3, 5, 15);
  const double step =
      std::max(round_step((high - low) / (digits > 7 ? 4 : 7)), by_decades ? 1.0 : 0.0);
  for (int k = 0; k < 10; ++k) {
    const double place = (std::ceil(low / step) + k) * step + 0.0;
    if (place > high + 1e-9 * step) break;
    const double x = by_decades ? std::pow(10, place) : place;
    ticks.emplace_back(x, fmt::format("{:.{}g}", x, digits + (by_decades ? 0 : 1)));
  }
  return ticks;
}

Chart::Chart(Scale x, Scale y, double height)
    : x_(std::move(x)), y_(std::move(y)), height_(height) {
  std::size_t longest = 0;
  for (const auto& tick : y_.ticks()) longest = std::max(longest, character_count(tick.second));
  left_ = 32 + 7 * static_cast<double>(std::min(longest, longest_label));
}

double Chart::across(double x) const { return left_ + x_.share(x) * (right_edge - left_); }

double Chart::down(double y) const {
  // Labels run downwards, as a table's rows do.
  const double share = y_.has_labels() ? y_.share(y) : 1 - y_.share(y);
  return top_edge + share * (height_ - bottom_margin - top_edge);
}

std::string Chart::points(std::span<const double> x, std::span<const double> y,
                          bool backwards) const {
  std::string text;
  for (std::size_t step = 0; step < x.size(); ++step) {
    const std::size_t k = backwards ? x.size() - 1 - step : step;
    if (!std::isnan(x[k]) && !std::isnan(y[k]))
      text += fmt::format("{:.1f},{:.1f} ", across(x[k]), down(y[k]));
  }
  return text;
}

void Chart::line(std::span<const double> x, std::span<const double> y, std::string_view style) {
  marks_ += fmt::format("<polyline class='{}' points='{}'/>", style, points(x, y, false));
}

void Chart::band(std::span<const double> x, std::span<const double> low,
                 std::span<const double> high, std::string_view style) {
  marks_ += fmt::format("<polygon class='{}' points='{}{}'/>", style, points(x, low, false),
                        points(x, high, true));
}

void Chart::box(double left, double right, double bottom, double top, std::string_view more,
                std::string_view tip) {
  if (std::isnan(left) || std::isnan(right) || std::isnan(bottom) || std::isnan(top)) return;
  // Rounded before the width is taken, so that neighbours leave no gap.
  const double from = std::round(across(left) * 4) / 4;
  const double to = std::round(across(right) * 4) / 4;
  marks_ += fmt::format("<rect x='{:.2f}' y='{:.2f}' width='{:.2f}' height='{:.2f}' {}>{}</rect>",
                        std::min(from, to), std::min(down(top), down(bottom)),
                        std::max(std::fabs(to - from), 0.5),
                        std::max(std::fabs(down(bottom) - down(top)), 0.5), more, tip_of(tip));
}

void Chart::dot(double x, double y, std::string_view style, std::string_view tip) {
  if (std::isnan(x) || std::isnan(y)) return;
  marks_ += fmt::format("<circle class='{}' cx='{:.1f}' cy='{:.1f}' r='3'>{}</circle>", style,
                        across(x), down(y), tip_of(tip));
}

void Chart::mark(double x, std::string_view label) {
  if (std::isnan(x)) return;
  marks_ += fmt::format(
      "<path class='mark' d='M{0:.1f} {1}V{2}'/><text class='mark' x='{0:.1f}' y='{3}' "
      "text-anchor='{4}'>{5}</text>",
      across(x), top_edge - 2, height_ - bottom_margin, top_edge - 6,
      x_.share(x) > 0.8   ? "end"
      : x_.share(x) < 0.2 ? "start"
                          : "middle",
      escaped(label));
}

void Chart::key(std::string_view label, std::string_view style) {
  keys_ +=
      fmt::format("<span><i class='{}'></i>{}</span>", style, shortened(label, 2 * longest_label));
}

std::string Chart::svg(std::string_view x_title, std::string_view y_title) const {
  const double bottom = height_ - bottom_margin;
  std::string text = fmt::format("<svg role='img' viewBox='0 0 {} {}'>", chart_width, height_);
  const auto label = [&](double x, double y, std::string_view anchor, std::string_view content) {
    text += fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>", x, y, anchor,
                        content);
  };
  const auto x_ticks = x_.ticks();
  for (std::size_t k = 0; k < x_ticks.size(); k += (x_.has_labels() ? x_ticks.size() / 7 : 0) + 1) {
    text += fmt::format("<path class='grid' d='M{:.1f} {}V{}'/>", across(x_ticks[k].first),
                        top_edge, bottom + 4);
    label(across(x_ticks[k].first), bottom + 17, "middle",
          shortened(x_ticks[k].second, x_.has_labels() ? 12 : longest_label));
  }
  for (const auto& [y, name] : y_.ticks()) {
    text += fmt::format("<path class='grid' d='M{} {:.1f}H{}'/>", left_ - 4, down(y), right_edge);
    label(left_ - 8, down(y) + 4, "end", shortened(name, longest_label));
  }
  text += marks_;
  label((left_ + right_edge) / 2, height_ - 6, "middle", shortened(x_title, 3 * longest_label));
  text += "<g transform='rotate(-90)'>";
  label(-(top_edge + bottom) / 2, 12, "middle", shortened(y_title, 2 * longest_label));
  return text + "</g></svg>" + (keys_.empty() ? "" : "<div class='keys'>" + keys_ + "</div>");
}

}  // namespace tombola::report
