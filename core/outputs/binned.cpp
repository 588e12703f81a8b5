#include "core/outputs/binned.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/outputs/quantile_kernel.hpp"

namespace tombola {
namespace {

/// How far from the centre bin `step` of a side starts.
double distance_to(const Binning& binning, u64 step) {
  if (step > binning.octaves * outputs::bins_per_octave) return HUGE_VAL;
  const u64 place =
      ((step << outputs::octave_bits) + outputs::bins_per_octave - 1) / outputs::bins_per_octave;
  return (from_bits((0x3ffUL << 52) + (place << (52 - outputs::octave_bits))) - 1) * binning.scale;
}

std::pair<double, double> ends_of(const Binning& binning, u64 bin) {
  const u64 middle = outputs::side_bins(binning.octaves);
  if (bin == middle) return {binning.centre, binning.centre};
  const double side = bin > middle ? 1 : -1;
  const u64 step = (bin > middle ? bin - middle : middle - bin) - 1;
  const double near = binning.centre + side * distance_to(binning, step);
  const double far = binning.centre + side * distance_to(binning, step + 1);
  if (binning.whole && std::fabs(far - near) <= 1) {
    // The bin holds its near end but not its far one, and so just one whole number.
    const double only = side > 0 ? std::ceil(near) : std::floor(near);
    return {only, only};
  }
  return {std::min(near, far), std::max(near, far)};
}

}  // namespace

Binned::Binned(const Binning& binning, const std::vector<const u64*>& replicates, int width)
    : slack_(width == 1 ? 0x1p-52L : 1e-12L) {
  static constexpr std::array<long double, outputs::mass_words> limb_units{1, 0x1p64L, 0x1p128L,
                                                                           0x1p192L};
  long double total = 0;
  for (u64 bin = 0; bin < outputs::quantile_bins(binning.octaves); ++bin) {
    long double mass = 0;
    for (const u64* const words : replicates) {
      for (int limb = 0; limb < width; ++limb) {
        const u64 word = words[bin * width + limb];
        if (word != 0) mass += static_cast<long double>(word) * limb_units[limb];
      }
    }
    if (mass == 0) continue;
    const auto [low, high] = ends_of(binning, bin);
    bins_.push_back({low, high, total, total + mass});
    total += mass;
  }
  for (Bin& bin : bins_) {
    bin.before /= total;
    bin.through /= total;
  }
}

Binned::Place Binned::quantile(long double p) const {
  if (bins_.empty() || p < 0 || p > 1) return {NAN, NAN, NAN};
  const auto bin = p == 1 ? bins_.end() - 1
                          : std::ranges::lower_bound(bins_, p * (1 - slack_), {}, &Bin::through);
  if (!std::isfinite(bin->high - bin->low)) return {NAN, bin->low, bin->high};
  const long double share =
      bin->through > bin->before ? (p - bin->before) / (bin->through - bin->before) : 1;
  return {bin->low + static_cast<double>(std::clamp(share, 0.0L, 1.0L)) * (bin->high - bin->low),
          bin->low, bin->high};
}

long double Binned::share_below(double x) const {
  const auto bin = std::ranges::upper_bound(bins_, x, {}, &Bin::high);
  if (bin == bins_.end()) return 1;
  const double filled = x > bin->low ? (x - bin->low) / (bin->high - bin->low) : 0;
  return bin->before + (bin->through - bin->before) * (std::isfinite(filled) ? filled : 0);
}

Binned::Excess Binned::excess(double q) const {
  Excess sum{0, 0, 0};
  for (auto bin = bins_.rbegin(); bin != bins_.rend() && bin->high > q; ++bin) {
    const double from = std::max(bin->low, q);
    const double width = bin->high - bin->low;
    const long double mass =
        (bin->through - bin->before) * (from > bin->low ? (bin->high - from) / width : 1);
    const long double beyond = (from - q) + (bin->high - from) / 2;
    sum = {sum.mean + mass * beyond, sum.square + mass * beyond * beyond,
           sum.binning + mass * width / 2};
  }
  return sum;
}

std::pair<double, double> Binned::shortest_interval(double p) const {
  std::pair<double, double> best{NAN, NAN};
  for (const Bin& bin : bins_) {
    if (bin.before + p > 1 + slack_) break;
    const double high = std::max(quantile(std::min(bin.before + p, 1.0L)).value, bin.low);
    if (std::isfinite(high - bin.low) && !(high - bin.low >= best.second - best.first))
      best = {bin.low, high};
  }
  return best;
}

}  // namespace tombola
