#include "core/outputs/histogram_axis.hpp"

#include <algorithm>
#include <cmath>

#include "core/outputs/archive.hpp"
#include "core/support/text.hpp"
#include "tombola/detail/edges.hpp"

namespace tombola {
namespace {

/// Axis k's part of an argument. With two axes that is item k of a pair, unless one value of rank
/// `rank` serves both.
Value part_of(const Request& request, const std::string& parameter, int k, int count, int rank) {
  const Formula& written = request.arguments[parameter];
  Graph& graph = request.graph();
  if (count == 2 && written.kind == Formula::Kind::vector && written.parts.size() == 2) {
    // The two may differ in length, so they are not one matrix.
    const Term part = request.lowering.constant(written.parts[k], parameter);
    if (graph[part.node].shape.rank == rank && !part.is_text()) return *graph[part.node].value;
  }
  Value whole = request.constant(parameter);
  if (whole.shape.rank == rank) return whole;
  if (count == 2 && whole.shape.rank == rank + 1 && whole.shape.rows == 2) {
    return *graph[graph.gather(graph.data(std::move(whole)), graph.literal(k))].value;
  }
  fail(written.position, "{} must be {}{}, not {}", parameter, rank == 0 ? "a number" : "a vector",
       count == 2 ? ", or one for each axis" : "", whole.shape.described());
}

bool ascends(const std::vector<double>& edges) {
  return edges.size() >= 2 && std::ranges::adjacent_find(edges, [](double a, double b) {
                                return !(a < b);
                              }) == edges.end();
}

}  // namespace

HistogramAxis::HistogramAxis(const Request& request, int k, int count) {
  const Arguments& arguments = request.arguments;
  if (arguments.find("edges") != nullptr) {
    if (arguments.find("bins") != nullptr || arguments.find("range") != nullptr) {
      fail(arguments["edges"].position, "give either edges, or bins and range");
    }
    edges_ = part_of(request, "edges", k, count, 1).items;
    if (!ascends(edges_))
      fail(arguments["edges"].position, "edges must be two or more numbers, each above the last");
    bins_ = static_cast<i64>(edges_.size()) - 1;
  }
  if (arguments.find("bins") != nullptr) {
    const double bins = part_of(request, "bins", k, count, 0).items[0];
    if (!(bins >= 1 && bins <= most_bins && bins == std::floor(bins))) {
      fail(arguments["bins"].position, "bins must be a whole number from 1 to 2^26, not {}",
           number_text(bins));
    }
    bins_ = std::lround(bins);
  }
  if (arguments.find("range") == nullptr) return;
  const std::vector<double> ends = part_of(request, "range", k, count, 1).items;
  if (ends.size() != 2 || !ascends(ends) ||
      !std::isfinite((ends[1] - ends[0]) * static_cast<double>(bins_))) {
    fail(arguments["range"].position,
         "range must be [low, high], both finite, with low below high");
  }
  range_ = {ends[0], ends[1]};
  if (!(margin() < 0.25)) {
    fail(arguments["range"].position,
         "these bins are too narrow to tell apart at this distance from zero; "
         "subtract an offset, or use fewer bins");
  }
}

void HistogramAxis::choose_range(const std::vector<std::vector<double>>& items) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  bool whole = true;
  for (const std::vector<double>& values : items) {
    for (const double x : values) {
      least = std::min(least, std::clamp(x, -1e298, 1e298));
      greatest = std::max(greatest, std::clamp(x, -1e298, 1e298));
      whole = whole && x == std::floor(x) && std::fabs(x) < 1e12;
    }
  }
  if (least > greatest) least = greatest = 0;
  const auto bins = static_cast<double>(bins_);
  const double lowest = least >= 0 ? 0 : -HUGE_VAL;
  if (whole && greatest - least < bins) {
    // A bin for each whole number.
    const double low = std::max(lowest, least - std::floor((bins - 1 - (greatest - least)) / 2));
    range_ = {low, low + bins};
    return;
  }
  // A run goes further into the tails than the pilot did.
  const double span = std::max({greatest - least, 1e-13 * bins * std::fabs(greatest), 1e-290});
  const double unit = std::pow(10, std::floor(std::log10(span / 4)));
  range_ = {std::max(lowest, std::floor((least - span / 4) / unit) * unit),
            std::ceil((greatest + span / 4) / unit) * unit};
}

double HistogramAxis::margin() const {
  const auto [low, high] = range_.value();
  return edge_margin(low, high, static_cast<double>(bins_));
}

void HistogramAxis::exchange(Archive& archive, const std::string& prefix) {
  auto [low, high] = range_.value_or(std::pair(0.0, 0.0));
  archive(prefix + "low", low);
  archive(prefix + "high", high);
  archive(prefix + "bins", bins_);
  archive(prefix + "edges", edges_);
  range_ = {low, high};
}

std::string HistogramAxis::type() const {
  return fmt::format("outputs::{}Axis<{}>", is_even() ? "Even" : "Uneven", bins_);
}

std::vector<double> HistogramAxis::settings() const {
  if (!is_even()) return edges_;
  const auto [low, high] = range_.value();
  return {low, high - low, static_cast<double>(bins_) / (high - low), margin()};
}

std::vector<double> HistogramAxis::edges() const {
  if (!is_even()) return edges_;
  const auto [low, high] = range_.value();
  std::vector<double> edges(bins_ + 1);
  for (i64 k = 0; k <= bins_; ++k)
    edges[k] = even_edge(low, high - low, static_cast<double>(k), static_cast<double>(bins_));
  return edges;
}

}  // namespace tombola
