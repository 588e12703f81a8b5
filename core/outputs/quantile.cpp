// quantile, shortfall and shortest_interval.
#include <algorithm>
#include <cmath>

#include "core/outputs/archive.hpp"
#include "core/outputs/binned.hpp"
#include "core/outputs/catalogue.hpp"
#include "core/outputs/moments.hpp"
#include "core/outputs/quantile_kernel.hpp"

namespace tombola {
namespace {

/// One item's bins, pooled and for each replicate.
struct Distributions {
  Binned pooled;
  std::vector<Binned> replicates;
  std::vector<u64> used;
  u64 total_used;
};

/// The error is found for the share of the probability below the quantile, which is a mean, and
/// carried over through the distribution. That holds whatever its shape, and however few points
/// one replicate has in the tail.
Estimate quantile_of(const Evidence& evidence, const Distributions& d, double p) {
  const Binned::Place place = d.pooled.quantile(p);
  if (const std::optional<Estimate> plain = plain_estimate(evidence, place.value)) {
    return plain->std_error == 0 ? Estimate{place.value, 0, place.low, place.high} : *plain;
  }
  const auto n = static_cast<double>(d.total_used);
  const auto count = static_cast<double>(d.replicates.size());
  const double t = student_t(count > 0 ? count - 1 : HUGE_VAL);
  double reach = (t * std::sqrt(n * p * (1 - p)) + 0.5) / n;
  if (count > 0) {
    std::vector<long double> shares;
    for (std::size_t r = 0; r < d.replicates.size(); ++r) {
      shares.push_back(
          (d.replicates[r].share_below(place.value) - d.pooled.share_below(place.value)) *
          d.used[r] / n);
    }
    // As for any count, replicates may agree while each is off by part of a sample.
    reach = t * std::max(error_of_shares(shares), std::sqrt(count) / (4 * n));
  }
  const Binned::Place low = d.pooled.quantile(p - reach);
  const Binned::Place high = d.pooled.quantile(p + reach);
  const double error = (high.value - low.value) / (2 * t);
  const bool is_atom = low.low == high.high;
  return {place.value, error, low.low, high.high,
          std::min(p, 1 - p) * n >= 20 && (error > 0 || is_atom)};
}

/// q + E[max(x - q, 0)]/(1 - p), which splits an atom at q, and to first order has no error from q.
Estimate shortfall_of(const Evidence& evidence, const Distributions& d, double p) {
  const double q = d.pooled.quantile(p).value;
  const Binned::Excess excess = d.pooled.excess(q);
  const auto value = static_cast<double>(q + excess.mean / (1 - p));
  const auto n = static_cast<long double>(d.total_used);
  std::optional<Estimate> found = plain_estimate(evidence, value);
  if (!found) {
    std::vector<long double> shares;
    for (std::size_t r = 0; r < d.replicates.size(); ++r)
      shares.push_back((d.replicates[r].excess(q).mean - excess.mean) * d.used[r] / n);
    const long double spread = std::max(excess.square - excess.mean * excess.mean, 0.0L);
    const double error =
        shares.empty() ? static_cast<double>(std::sqrt(spread / (n - 1))) : error_of_shares(shares);
    const bool has_tail = (1 - p) * n >= 2;
    found = with_error(evidence, value, has_tail ? error / (1 - p) : NAN, d.total_used);
    found->trusted = found->trusted && (1 - p) * n >= 100;
  }
  found->low -= static_cast<double>(excess.binning / (1 - p));
  found->high += static_cast<double>(excess.binning / (1 - p));
  return *found;
}

class Quantile : public Reducer {
 public:
  Quantile() = default;
  explicit Quantile(const Request& request) : p_(request.probabilities("p")) {
    wiring.arguments = pilot_nodes = gather_items(request, {request.values("x")});
    const Formula& call = request.arguments.call();
    if (call.is_call("shortfall") && std::ranges::max(p_.items) == 1) {
      fail(request.arguments["p"].position, "p must be below 1, or there is no tail to average");
    }
    has_error_bar = !call.is_call("shortest_interval");
    // An octave takes 20 KB for each item and replicate.
    octaves_ = item_count() <= 8 ? 64 : 24;
    wire("quantile", fmt::format("Quantiles<{}, {}, {}>", item_count(), weighted, octaves_), 3, 0);
    wiring.own = {{Segment::Kind::numbers, item_count() * outputs::quantile_bins(octaves_),
                   static_cast<u64>(width())}};
    wiring.cost = 40;
  }

  void calibrate(const PilotValues& pilot) override {
    settings.clear();
    for (const std::vector<double>& sorted : pilot[0]) {
      const double centre = sorted.empty() ? 0 : sorted[sorted.size() / 2];
      settings.insert(settings.end(), {centre, 1 / scale_of(sorted, centre)});
    }
  }

 private:
  void exchange(Archive& archive) override {
    Reducer::exchange(archive);
    archive("p", p_.items);
    archive("p", p_.shape);
    archive("octaves", octaves_);
  }

  int width() const { return weighted ? outputs::mass_words : 1; }

  /// A power of two well under the interquartile range. Where an atom makes that zero, accuracy is
  /// owed relative to the distance alone, so some of the octaves go below the distances seen.
  double scale_of(const std::vector<double>& sorted, double centre) const {
    std::vector<double> distances;
    for (const double x : sorted) {
      if (x != centre) distances.push_back(std::fabs(x - centre));
    }
    std::ranges::sort(distances);
    const int spare = static_cast<int>(octaves_) / (octaves_ > 32 ? 2 : 3);
    if (distances.empty())
      return std::ldexp(centre == 0 ? 1 : std::min(std::exp2(std::logb(centre)), 0x1p900), -spare);
    const bool has_atom = 5 * distances.size() < 3 * sorted.size();
    const int exponent = std::ilogb(distances[distances.size() / 20]) - (has_atom ? spare / 2 : 0);
    // Whole numbers within 1,000 of the centre must each have a bin of their own.
    const bool whole = std::ranges::all_of(sorted, [](double x) { return x == std::floor(x); });
    const bool narrow = whole && distances.back() < 1000;
    return std::ldexp(1.0, std::clamp(exponent, -1000, narrow ? 4 : 900));
  }

  Distributions distributions_of(const Evidence& evidence, i64 item) const {
    const Binning binning{settings[2 * item], 1 / settings[2 * item + 1], octaves_,
                          evidence.count(item, outputs::used_count + 1) == 0};
    std::vector<const u64*> bins;
    for (std::size_t r = 0; r < evidence.own.size(); ++r)
      bins.push_back(evidence.rest(r) + item * outputs::quantile_bins(octaves_) * width());
    Distributions d{
        Binned(binning, bins, width()), {}, {}, evidence.count(item, outputs::used_count)};
    for (std::size_t r = 0; r < bins.size() && evidence.has_replicates() && has_error_bar; ++r) {
      d.replicates.emplace_back(binning, std::vector{bins[r]}, width());
      d.used.push_back(evidence.count(item, outputs::used_count, r));
    }
    return d;
  }

  void estimate(const Evidence& evidence, Result& result) const override {
    std::vector<Estimate> estimates;
    std::vector<double> ends;
    bool out_of_reach = false;
    for (i64 item = 0; item < item_count(); ++item) {
      const Distributions d = distributions_of(evidence, item);
      for (const double p : p_.items) {
        if (has_error_bar) {
          estimates.push_back(kind == "quantile" ? quantile_of(evidence, d, p)
                                                 : shortfall_of(evidence, d, p));
        } else {
          const auto [low, high] = evidence.partial ? std::pair<double, double>(NAN, NAN)
                                                    : d.pooled.shortest_interval(p);
          ends.insert(ends.end(), {low, high});
        }
        const bool unknown = std::isnan(has_error_bar ? estimates.back().value : ends.back());
        out_of_reach = out_of_reach || (unknown && !d.pooled.empty() && !evidence.partial);
      }
    }
    const Dimensions of_p = p_.shape.rank == 0 ? Dimensions() : Dimensions{{"p", p_.items.size()}};
    const Dimensions dimensions = of_p.empty() ? item_dimensions() : item_dimensions() + of_p[0];
    if (has_error_bar) {
      result.add_estimates(dimensions, std::move(estimates));
    } else {
      result.add("value", dimensions + Dimension{"end", 2}, std::move(ends));
    }
    result.add("p", of_p, p_.items);
    if (out_of_reach) {
      result.warnings.push_back(
          fmt::format("'{}' is not known: values are infinite, or over 2^{} times further from "
                      "the median than is typical; try their logarithm",
                      name, octaves_ / 2));
    }
  }

  Value p_;
  u64 octaves_ = 0;
};

}  // namespace

std::unique_ptr<Reducer> make_quantile(const Request* request) { return make<Quantile>(request); }

}  // namespace tombola
