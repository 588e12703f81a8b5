// The fine histogram behind quantiles. Bins are even near the centre, and beyond that grow with
// the distance from it: they are read off the bits of 1 + |x - centre|/scale.
#pragma once

#include "core/kernel/accumulators/ranking.hpp"

namespace tombola::outputs {

/// A bin is at most 1/1280 of (scale + its distance from the centre) wide.
inline constexpr u32 bins_per_octave = 1280;
/// The bits of the mantissa that choose among them.
inline constexpr int octave_bits = 20;

/// On each side: the bins of its octaves, and one for all beyond. Between the sides is a bin for
/// the centre itself, so that an atom there stays exact.
TOMBOLA_INLINE constexpr u64 side_bins(u64 octaves) { return octaves * bins_per_octave + 1; }
TOMBOLA_INLINE constexpr u64 quantile_bins(u64 octaves) { return 2 * side_bins(octaves) + 1; }

/// A probability in a bin is a fixed-point number of this many words, whose last counts 2^-62.
inline constexpr int mass_words = 4;

/// After the tally come each item's bins. The pooled words hold, for each bin, the key of its
/// greatest value and the complement of the key of its least, so a bin of one value is exact.
/// Settings: each item's centre, and 1/scale.
template <i64 ItemCount, bool Weighted, u64 Octaves> class Quantiles
    : public Tally<ItemCount, 2, 0, Weighted> {
 public:
  TOMBOLA_INLINE explicit Quantiles(const Slots& slots)
      : Quantiles::Tally(slots), bins_(this->sums(ItemCount), slots.contended) {}

  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth condition, F64 x) {
    const Slots& slots = this->slots;
    const Mask used = this->screen(visit, item, condition, is_nan(x));
    this->update(item, [&](auto& share) { share.count(used_count, used); });
    const F64 offset = x - F64(slots.settings[2 * item]);
    const F64 size = fabs(offset) * F64(slots.settings[2 * item + 1]) + 1.0;
    constexpr u64 one = 0x3ffUL << 52;
    const F64 held = lesser(size, F64(from_bits(one + (Octaves << 52))));
    const Word place = low32((bits_of(held) - U64(one)) >> (52 - octave_bits));
    const U64 step =
        widen(multiply_words(place, Word(bins_per_octave << (32 - octave_bits))).high) + U64(1);
    const U64 middle(item * quantile_bins(Octaves) + side_bins(Octaves));
    const U64 bin =
        select(offset > F64(0.0), middle + step, select(offset < F64(0.0), middle - step, middle));
    widen_ends(slots.pooled + 1, bin + bin, key_of(x), used);
    u64* const bins = this->sums(ItemCount);
    if constexpr (!Weighted) bins_.add(bin, used);
    for (int lane = 0; Weighted && lane < lane_count; ++lane) {
      if (lane_of(used, lane))
        add_mass(bins + lane_of(bin, lane) * mass_words, lane_of(visit.weight, lane));
    }
  }

  TOMBOLA_INLINE void flush() {
    Quantiles::Tally::flush();
    bins_.flush();
  }

 private:
  /// Few samples widen their bin. Words only rise, so one that is read stale does no harm.
  static TOMBOLA_INLINE void widen_ends(u64* ends, U64 at, U64 key, Mask used) {
    const Mask widens = used && (key > look_up<u64>(ends, at) || ~key > look_up<u64>(ends + 1, at));
    for (int lane = 0; any(widens) && lane < lane_count; ++lane) {
      if (!lane_of(widens, lane)) continue;
      raise_word(ends + lane_of(at, lane), lane_of(key, lane));
      raise_word(ends + lane_of(at, lane) + 1, ~lane_of(key, lane));
    }
  }

  TOMBOLA_INLINE void add_mass(u64* mass, double probability) const {
    double rest = probability * 0x1p62;
    for (int limb = mass_words - 1; limb >= 0 && rest > 0; --limb) {
      add_carrying(mass, mass_words, limb, static_cast<u64>(rest), this->slots.contended);
      rest = (rest - floor(rest)) * 0x1p64;
    }
  }

  BinCounts bins_;
};

}  // namespace tombola::outputs
