// Westfall and Young's adjusted p-values. Items come in ascending order of their observed values.
// Settings: for each item the least value that is a hit, then for each the greatest that is a tie.
// A sample is used or invalid as a whole, so the tally has one item.
#pragma once

#include "core/kernel/accumulators/tally.hpp"

namespace tombola::outputs {

/// After the tally's words come counts in two rows of `Columns`, then with weights a row of sums.
template <i64 Columns, bool Weighted> class MaxTally
    : public Tally<1, 2, Weighted ? 1 : 0, Weighted> {
 public:
  using MaxTally::Tally::Tally;

 protected:
  TOMBOLA_INLINE Mask use(const Visit& visit, Truth condition, F64 largest) {
    const Mask used = this->screen(visit, 0, condition, is_nan(largest));
    this->update(0, [&](auto& share) {
      share.count(used_count, used);
      if constexpr (Weighted) share.sums[0] += select(used, visit.weight, F64(0.0));
    });
    return used;
  }
  TOMBOLA_INLINE u64* row(int k) const { return this->sums(1) + k * Columns; }
  TOMBOLA_INLINE u64* weights(u64 column) const { return row(2) + column * sum_words; }
};

/// Takes the largest statistic of a sample. Column k of the first row counts the samples that are
/// a hit for exactly k items, and of the second, those beyond a tie for exactly k.
template <i64 Statistics, bool Weighted> class SingleStep
    : public MaxTally<Statistics + 1, Weighted> {
 public:
  using SingleStep::MaxTally::MaxTally;

  TOMBOLA_INLINE void add(const Visit& visit, i64 /*item*/, Truth condition, F64 largest) {
    const Mask used = this->use(visit, condition, largest);
    const Slots& slots = this->slots;
    const U64 hits =
        count_before<false>(Statistics, [&](U64 i) { return look_up(slots.settings, i); }, largest);
    const U64 beyond = count_before<true>(
        Statistics, [&](U64 i) { return look_up(slots.settings + Statistics, i); }, largest);
    count_at(this->row(0), hits, used, slots.contended);
    count_at(this->row(1), beyond, used, slots.contended);
    for (int lane = 0; Weighted && lane < lane_count; ++lane) {
      if (!lane_of(used, lane)) continue;
      add_exactly(this->weights(lane_of(hits, lane)), lane_of(visit.weight, lane), slots.contended);
    }
  }
};

/// Takes each statistic in turn. The rows count each item's hits and ties. They are noted as bits
/// and counted when the sample ends, since a later NaN makes the whole sample invalid.
template <i64 Statistics, bool Weighted> class StepDown : public MaxTally<Statistics, Weighted> {
 public:
  using StepDown::MaxTally::MaxTally;

  TOMBOLA_INLINE void add(const Visit& /*visit*/, i64 item, Truth condition, F64 x) {
    condition_ = condition;
    largest_ = item == 0 ? x : maximum(largest_, x);
    const Mask hit = largest_ >= F64(this->slots.settings[item]);
    const Mask tie = hit && largest_ <= F64(this->slots.settings[Statistics + item]);
    const Word flag(1U << (item % 32));
    hit_bits_ = (item % 32 == 0 ? Word(0) : hit_bits_) | (ones(hit) & flag);
    tie_bits_ = (item % 32 == 0 ? Word(0) : tie_bits_) | (ones(tie) & flag);
    if (item % 32 == 31 || item == Statistics - 1) {
      noted_[0][item / 32] = to_cell(hit_bits_);
      noted_[1][item / 32] = to_cell(tie_bits_);
    }
  }

  TOMBOLA_INLINE void finish_sample(const Visit& visit) {
    const Mask used = this->use(visit, condition_, largest_);
    for (int row = 0; row < 2; ++row) {
      for (i64 word = 0; word < words; ++word) {
        const Word bits = load_word(noted_[row][word]) & ones(used);
        if (!group_any(bits != Word(0))) continue;
        for (int bit = 0; bit < 32; ++bit) record(visit, row, word * 32 + bit, test_bit(bits, bit));
      }
    }
  }

 private:
  static constexpr i64 words = (Statistics + 31) / 32;

  TOMBOLA_INLINE void record(const Visit& visit, int row, i64 item, Mask mask) const {
    const int count = group_count(mask);
    if (count == 0) return;
    const bool leader = thread_in_group() == 0;
    if (leader) add_word(this->row(row) + item, count, this->slots.contended);
    if (!Weighted || row == 1) return;
    const double weight = group_sum(select(mask, visit.weight, F64(0.0)));
    if (leader) add_exactly(this->weights(item), weight, this->slots.contended);
  }

  Truth condition_{};
  F64 largest_{};
  Word hit_bits_{};
  Word tie_bits_{};
  Lanes<u32> noted_[2][words];
};

}  // namespace tombola::outputs
