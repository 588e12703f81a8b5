// The fine histogram behind quantiles. Bins are even near the centre, and beyond that grow with
// the distance from it: they are read off the bits of 1 + |x - centre|/scale.
#pragma once

#include "core/kernel/accumulators/ranking.hpp"
#include "core/kernel/rows.hpp"

namespace tombola::outputs {

/// A bin is at most 1/1280 of (scale + its distance from the centre) wide.
inline constexpr u32 bins_per_octave = 1280;
/// The bits of the mantissa that choose among them.
inline constexpr int octave_bits = 20;

/// On each side: the bins of its octaves, and one for all beyond. Between the sides is a bin for
/// the centre itself, so that an atom there stays exact.
TOMBOLA_INLINE constexpr u64 side_bins(u64 octaves) { return octaves * bins_per_octave + 1; }
TOMBOLA_INLINE constexpr u64 quantile_bins(u64 octaves) { return 2 * side_bins(octaves) + 1; }

/// The bin of `x`, counted from the lowest of its item.
TOMBOLA_INLINE U64 quantile_bin(F64 x, double centre, double inverse_scale, u64 octaves) {
  const F64 offset = x - F64(centre);
  const F64 size = fabs(offset) * F64(inverse_scale) + 1.0;
  constexpr u64 one = 0x3ffUL << 52;
  const F64 held = lesser(size, F64(from_bits(one + (octaves << 52))));
  const Word place = low32((bits_of(held) - U64(one)) >> (52 - octave_bits));
  const U64 step =
      widen(multiply_words(place, Word(bins_per_octave << (32 - octave_bits))).high) + U64(1);
  const U64 middle(side_bins(octaves));
  return select(offset > F64(0.0), middle + step, select(offset < F64(0.0), middle - step, middle));
}

/// A probability in a bin is a fixed-point number of this many words, whose last counts 2^-62.
inline constexpr int mass_words = 4;

/// A band is 2^band_bits neighbouring bins.
inline constexpr int band_bits = 5;
TOMBOLA_INLINE constexpr u64 quantile_bands(u64 octaves) {
  return (quantile_bins(octaves) >> band_bits) + 1;
}

/// Where the mass of the bins is kept.
enum class BinMass {
  /// After each replicate's tally, by item and then by bin.
  by_replicate,
  /// In the same order, after the pooled ends.
  pooled,
  /// Pooled, and for error bars also after each replicate's tally, by band and then by item. Items
  /// fill much the same bands, so that order leaves most pages unwritten.
  pooled_and_bands,
};

/// The pooled words hold, for each bin, the key of its greatest value and the complement of the key
/// of its least, so a bin of one value is exact. Settings: each item's centre, and 1/scale.
template <i64 ItemCount, bool Weighted, u64 Octaves, BinMass Mass> class Quantiles
    : public Tally<ItemCount, 2, 0, Weighted> {
 public:
  TOMBOLA_INLINE explicit Quantiles(const Slots& slots)
      : Quantiles::Tally(slots), bins_(masses(), slots.contended) {}

  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth condition, F64 x) {
    const Slots& slots = this->slots;
    const Mask used = this->screen(visit, item, condition, is_nan(x));
    this->update(item, [&](auto& share) { share.count(used_count, used); });
    const U64 own =
        quantile_bin(x, slots.settings[2 * item], slots.settings[2 * item + 1], Octaves);
    const U64 bin = own + U64(item * quantile_bins(Octaves));
    const U64 band = (own >> band_bits) * U64(ItemCount) + U64(item);
    // The words of many items are beyond the cache, and atomic additions would miss one at a time.
    if constexpr (Mass != BinMass::by_replicate && !Weighted) prefetch(masses(), bin);
    if constexpr (Mass == BinMass::pooled_and_bands && !Weighted)
      prefetch(this->sums(ItemCount), band);
    widen_ends(slots.pooled + 1, bin, key_of(x), used);
    if constexpr (Weighted) add_weights(masses(), bin, visit, used);
    if constexpr (!Weighted) bins_.add(bin, used);
    if constexpr (Mass == BinMass::pooled_and_bands) {
      if constexpr (Weighted) add_weights(this->sums(ItemCount), band, visit, used);
      if constexpr (!Weighted) count_at(this->sums(ItemCount), band, used, slots.contended);
    }
  }

  TOMBOLA_INLINE void flush() {
    Quantiles::Tally::flush();
    bins_.flush();
  }

 private:
  TOMBOLA_INLINE u64* masses() const {
    if constexpr (Mass == BinMass::by_replicate) return this->sums(ItemCount);
    return this->slots.pooled + 1 + 2 * ItemCount * quantile_bins(Octaves);
  }

  /// Few samples widen their bin. Words only rise, so one that is read stale does no harm.
  static TOMBOLA_INLINE void widen_ends(u64* ends, U64 bin, U64 key, Mask used) {
#if defined(__CUDACC__)
    const Mask widens = used && (key > ends[2 * bin] || ~key > ends[2 * bin + 1]);
#else
    const TableRow<2> seen = look_up_row<2>(reinterpret_cast<const double*>(ends), bin);
    const Mask widens = used && (key > bits_of(seen.item(0)) || ~key > bits_of(seen.item(1)));
#endif
    if (any(widens)) raise_ends(ends, bin, key, widens);
  }

  static TOMBOLA_OUTLINE void raise_ends(u64* ends, U64 bin, U64 key, Mask widens) {
    for (int lane = 0; lane < lane_count; ++lane) {
      if (!lane_of(widens, lane)) continue;
      raise_word(ends + 2 * lane_of(bin, lane), lane_of(key, lane));
      raise_word(ends + 2 * lane_of(bin, lane) + 1, ~lane_of(key, lane));
    }
  }

  TOMBOLA_INLINE void add_weights(u64* words, U64 at, const Visit& visit, Mask used) const {
    for (int lane = 0; lane < lane_count; ++lane) {
      if (lane_of(used, lane))
        add_mass(words + lane_of(at, lane) * mass_words, lane_of(visit.weight, lane));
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
