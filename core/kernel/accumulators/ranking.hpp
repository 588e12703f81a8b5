// The k best samples, for min, max, top and bottom. Ties go to the lower sample number, so the
// result is the same in whatever order samples arrive.
#pragma once

#include "core/kernel/accumulators/tally.hpp"

namespace tombola::outputs {

/// Whole numbers in the order of the doubles they stand for. No number has key 0.
template <class T> TOMBOLA_INLINE auto key_of(T x) {
  using B = decltype(bits_of(x));
  const B bits = bits_of(x + 0.0);
  return bits ^ ((B(0) - (bits >> 63)) | B(1UL << 63));
}
TOMBOLA_INLINE double value_of(u64 key) {
  return from_bits((key >> 63) != 0 ? key ^ (1UL << 63) : ~key);
}

struct Ranked {
  u64 key;
  u64 sample;

  TOMBOLA_INLINE bool beats(const Ranked& other) const {
    return key > other.key || (key == other.key && sample < other.sample);
  }
};

/// A ranking is a lock and a heap of k entries, the worst first. Empty entries have key 0.
TOMBOLA_INLINE constexpr u64 ranking_words(u64 k) { return 1 + 2 * k; }

/// The key is read first and written last. The worst entry only ever improves, so a reader without
/// the lock may see too low a bar, but never too high.
TOMBOLA_INLINE Ranked ranked_at(const u64* ranking, u64 i) {
  const u64 key = read_word(ranking + 1 + 2 * i);
  fence();
  return {key, read_word(ranking + 2 + 2 * i)};
}
TOMBOLA_INLINE void place_ranked(u64* ranking, u64 i, const Ranked& entry) {
  write_word(ranking + 2 + 2 * i, entry.sample);
  fence();
  write_word(ranking + 1 + 2 * i, entry.key);
}

TOMBOLA_INLINE void replace_worst(u64* ranking, u64 k, const Ranked& entry) {
  u64 hole = 0;
  for (u64 child = 1; child < k; child = 2 * hole + 1) {
    if (child + 1 < k && ranked_at(ranking, child).beats(ranked_at(ranking, child + 1))) ++child;
    const Ranked worse = ranked_at(ranking, child);
    if (!entry.beats(worse)) break;
    place_ranked(ranking, hole, worse);
    hole = child;
  }
  place_ranked(ranking, hole, entry);
}

/// Enters `entry` if it is good enough. Returns the least value that a later sample would need.
TOMBOLA_OUTLINE double offer(u64* ranking, u64 k, Ranked entry) {
  for (;;) {
    const Ranked worst = ranked_at(ranking, 0);
    if (!entry.beats(worst)) {
      if (worst.key == 0) return -infinity();
      const bool ties_lose = worst.sample <= entry.sample && worst.key == entry.key;
      return value_of(worst.key + (ties_lose ? 1 : 0));
    }
    if (read_word(ranking) == 0 && swap_word(ranking, 0, 1)) {
      fence();
      if (entry.beats(ranked_at(ranking, 0))) replace_worst(ranking, k, entry);
      fence();
      write_word(ranking, 0);
      return k == 1 ? value_of(entry.key) : -infinity();
    }
  }
}

/// The pooled words hold a ranking for each item. The largest values win.
template <i64 ItemCount, bool Weighted, u64 K> class Ranking
    : public Tally<ItemCount, 2, 0, Weighted> {
 public:
  TOMBOLA_INLINE explicit Ranking(const Slots& slots) : Ranking::Tally(slots) {
    for (F64& bar : bars_) bar = F64(-infinity());
  }

  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth condition, F64 x) {
    const Mask used = this->screen(visit, item, condition, is_nan(x));
    this->update(item, [&](auto& share) { share.count(used_count, used); });
    F64 bar = kept ? bars_[item] : F64(-infinity());
    const Mask candidate = used && x >= bar;
    if (!any(candidate)) return;
    u64* const ranking = this->slots.pooled + 1 + item * ranking_words(K);
    for (int lane = 0; lane < lane_count; ++lane) {
      if (!lane_of(candidate, lane)) continue;
      set_lane(bar, lane,
               offer(ranking, K, {key_of(lane_of(x, lane)), lane_of(visit.sample(), lane)}));
    }
    if constexpr (kept) bars_[item] = bar;
  }

 private:
  static constexpr bool kept = ItemCount <= 512;

  /// What each lane last learnt a value must reach.
  F64 bars_[kept ? ItemCount : 1];
};

}  // namespace tombola::outputs
