#include "core/estimate/binned.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernel/accumulators/quantile.hpp"

namespace tombola {
namespace {

long double mass_of(const std::vector<const u64*>& replicates, u64 bin, int width) {
  static constexpr std::array<long double, outputs::mass_words> limb_units{1, 0x1p64L, 0x1p128L,
                                                                           0x1p192L};
  long double mass = 0;
  for (const u64* const words : replicates) {
    for (int limb = 0; limb < width; ++limb) {
      const u64 word = words[bin * width + limb];
      if (word != 0) mass += static_cast<long double>(word) * limb_units[limb];
    }
  }
  return mass;
}

/// The pilot's atom between these ends, if it saw just one.
std::optional<double> atom_between(std::span<const double> atoms, double low, double high) {
  const auto first = std::ranges::lower_bound(atoms, low);
  return std::ranges::upper_bound(atoms, high) - first == 1 ? std::optional(*first) : std::nullopt;
}

}  // namespace

Binned::Binned(const Binning& binning, const std::vector<const u64*>& replicates, int width)
    : slack_(width == 1 ? 0x1p-52L : 1e-12L) {
  const u64 count = outputs::quantile_bins(binning.octaves);
  std::vector<u64> filled;
  for (u64 bin = 0; bin < count; ++bin) {
    if (binning.ends[2 * bin] != 0) filled.push_back(bin);
  }
  for (const u64 bin : filled) {
    const long double mass = mass_of(replicates, bin, width);
    if (mass == 0) continue;
    const double low = outputs::value_of(~binning.ends[2 * bin + 1]);
    const double high = outputs::value_of(binning.ends[2 * bin]);
    if (bin == 0 || bin + 1 == count) {
      // The outermost bins are endless, and say where a value lies only if they hold no other.
      add(low < high && bin == 0 ? -HUGE_VAL : low, low < high && bin > 0 ? HUGE_VAL : high, mass,
          {}, 0);
      continue;
    }
    const long double nearby =
        std::max(mass_of(replicates, bin - 1, width), mass_of(replicates, bin + 1, width));
    std::optional<double> atom = atom_between(binning.atoms, low, high);
    // A cap or a floor too rare for the pilot shows as a spike in the last or the first bin.
    if (!atom && mass > 4 * nearby && (bin == filled.front() || bin == filled.back()))
      atom = bin == filled.back() ? high : low;
    add(low, high, mass, atom, nearby);
  }
  const long double total = bins_.empty() ? 1 : bins_.back().through;
  for (Bin& bin : bins_) {
    bin.before /= total;
    bin.through /= total;
  }
}

void Binned::add(double low, double high, long double mass, std::optional<double> atom,
                 long double nearby) {
  const auto append = [&](double from, double to, long double own) {
    const long double before = bins_.empty() ? 0 : bins_.back().through;
    if (own > 0) bins_.push_back({from, to, before, before + own});
  };
  if (!atom || low == high) return append(low, high, mass);
  // The values around the atom are taken to be as dense as in the neighbouring bins.
  const long double around = std::min(std::max(nearby, 1.0L), mass / 2);
  const long double below = around * (*atom - low) / (high - low);
  append(low, *atom, below);
  append(*atom, *atom, mass - around);
  append(*atom, high, around - below);
}

Binned::Place Binned::quantile(long double p) const {
  if (bins_.empty() || p < 0 || p > 1) return {NAN, NAN, NAN};
  const auto bin = p == 1 ? bins_.end() - 1
                          : std::ranges::lower_bound(bins_, p * (1 - slack_), {}, &Bin::through);
  if (!std::isfinite(bin->high - bin->low)) return {NAN, bin->low, bin->high};
  const long double share =
      bin->through > bin->before ? (p - bin->before) / (bin->through - bin->before) : 1;
  const double value =
      std::lerp(bin->low, bin->high, std::clamp(static_cast<double>(share), 0.0, 1.0));
  return {value, bin->low, bin->high};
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

CentralMoments Binned::upper_moments(u64 samples) const {
  const double floor = quantile(0.01).value;
  long double mean = 0;
  for (const Bin& bin : bins_) mean += (bin.through - bin.before) * std::max(bin.low, floor);
  CentralMoments moments{samples, 0, 0, 0};
  for (const Bin& bin : bins_) {
    const long double deviation = std::max(bin.low, floor) - mean;
    const long double weighted_square = (bin.through - bin.before) * deviation * deviation;
    moments.second += weighted_square;
    moments.third += weighted_square * deviation;
    moments.fourth += weighted_square * deviation * deviation;
  }
  return moments;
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
