// What all accumulators share.
//
// An accumulator is made once for each block. It gets `add(visit, item, condition, x...)`
// for each item of each sample, then `finish_sample(visit)`, and `flush()` at the block's end.
//
// Its pooled words start with the complement of the first invalid sample. Its words for each
// replicate start with `Counts` counts for each item, followed by `Sums` exact sums for each.
#pragma once

#include "core/kernel/accumulators/warp_shares.hpp"

namespace tombola::outputs {

/// The first two counts of every item.
inline constexpr int invalid_count = 0;
inline constexpr int used_count = 1;

/// Where an accumulator's words and settings are.
struct Slots {
  u64* pooled;
  u64* own;
  u32* shared;
  const double* settings;
  bool contended;
};

TOMBOLA_INLINE Slots slots_in(const Block& block, u64 pooled, u64 own, const double* settings) {
  return {block.pooled + pooled, block.own + own, block.shared, settings, block.contended};
}

#if defined(__CUDACC__)
TOMBOLA_INLINE
#else
TOMBOLA_OUTLINE
#endif
void note_invalid(u64* first, u64* count, Mask invalid, U64 sample, bool contended) {
  for (int lane = 0; lane < lane_count; ++lane) {
    if (!lane_of(invalid, lane)) continue;
    add_word(count, 1, contended);
    raise_word(first, ~lane_of(sample, lane));
  }
}

/// One item's share of a block, for each lane. The invalid count is not kept here.
template <int Counts, int Sums> struct Partial {
  LaneCount counts[Counts];
  F64 sums[Sums > 0 ? Sums : 1];

  TOMBOLA_INLINE void clear() {
    TOMBOLA_UNROLL(8)
    for (int k = used_count; k < Counts; ++k) counts[k] = {};
    TOMBOLA_UNROLL(40)
    for (int k = 0; k < Sums; ++k) sums[k] = F64(0.0);
  }
  TOMBOLA_INLINE void count(int k, Mask mask) { counts[k].add(mask); }
};

template <i64 ItemCount, int Counts, int Sums, bool Weighted> class Tally {
 public:
  using Share = Partial<Counts, Sums>;

  TOMBOLA_INLINE explicit Tally(const Slots& slots) : slots(slots) {
    shares_[0].clear();
    for (i64 item = 1; kept && item < ItemCount; ++item) shares_[item].clear();
  }

  /// The lanes whose sample is used. Those that are invalid are counted.
  TOMBOLA_INLINE Mask screen(const Visit& visit, i64 item, Truth condition, Mask bad) const {
    if (!on_gpu && all(visit.whole) && !any(bad || condition.unknown)) return condition.holds;
    if constexpr (Weighted) bad = bad || is_nan(visit.weight);
    const Mask invalid = visit.active() && (condition.unknown || (condition.holds && bad));
    if (any(invalid)) {
      note_invalid(slots.pooled, counts(item) + invalid_count, invalid, visit.sample(),
                   slots.contended);
    }
    return visit.active() && condition.holds && !(condition.unknown || bad);
  }

  /// Lets `change` add to the item's share.
  template <class F> TOMBOLA_INLINE void update(i64 item, F change) {
    if constexpr (kept) {
      change(shares_[item]);
    } else {
      // It is no member, since a GPU keeps all of an object in memory if any of it is indexed.
      Share share;
      share.clear();
      change(share);
      if constexpr (by_warp) {
        add_by_warp(item, share);
      } else {
        flush_share(item, share);
      }
    }
  }

  TOMBOLA_INLINE void finish_sample(const Visit& /*visit*/) {}

  TOMBOLA_INLINE void flush() {
    if constexpr (kept && ItemCount == 1) {
      // Indexing a copy lets the compiler keep the share itself in registers.
      flush_share(0, Share(shares_[0]));
    } else if constexpr (kept) {
      for (i64 item = 0; item < ItemCount; ++item) flush_share(item, shares_[item]);
    } else if constexpr (by_warp) {
      warp_shares_.for_each([&](i64 item, int term, double total) {
        if (term < Sums) {
          add_exactly(sums(item) + i64{term} * sum_words, total, slots.contended);
        } else {
          add_word(counts(item) + used_count + term - Sums, static_cast<u64>(total),
                   slots.contended);
        }
      });
    }
  }

  TOMBOLA_INLINE u64* counts(i64 item) const { return slots.own + item * Counts; }
  TOMBOLA_INLINE u64* sums(i64 item) const { return counts(ItemCount) + item * Sums * sum_words; }

  Slots slots;

 private:
  static constexpr int terms = Sums + Counts - used_count;
  static constexpr bool by_warp =
      on_gpu && Sums > 0 && terms <= 32 && ItemCount > 8 && terms* ItemCount <= 32768;
  /// Shares too many for the stack are added to the words after every sample instead.
  static constexpr bool kept = !by_warp && ItemCount * (Counts + Sums) <= (on_gpu ? 2048 : 16384);
  using ByWarp = WarpShares<by_warp ? ItemCount : 1, terms>;

  TOMBOLA_INLINE void add_by_warp(i64 item, const Share& share) {
    double all[ByWarp::width] = {};
    TOMBOLA_UNROLL(32)
    for (int k = 0; k < terms; ++k)
      all[k] = k < Sums ? share.sums[k] : share.counts[used_count + k - Sums].own();
    warp_shares_.add(item, all);
  }

  TOMBOLA_INLINE void flush_share(i64 item, const Share& share) const {
    const bool leader = thread_in_group() == 0;
    TOMBOLA_UNROLL(8)
    for (int k = used_count; k < Counts; ++k) {
      const u64 count = share.counts[k].total();
      if (leader && count != 0) add_word(counts(item) + k, count, slots.contended);
    }
    TOMBOLA_UNROLL(40)
    for (int k = 0; k < Sums; ++k) {
      const double sum = group_sum(share.sums[k]);
      if (leader) add_exactly(sums(item) + i64{k} * sum_words, sum, slots.contended);
    }
  }

  Share shares_[kept ? ItemCount : 1];
  ByWarp warp_shares_;
};

}  // namespace tombola::outputs
