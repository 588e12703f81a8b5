// Takes a batch of samples through a loop that they leave at different steps. The loop runs in
// rounds of a few steps, and after each round the samples that go on are packed into as few groups
// of lanes as they fill. So all lanes are at the same step, and hardly any idle. The results wait
// here until the rest of the model reads them, in the usual order.
#pragma once

#include "core/kernel/fold.hpp"

namespace tombola {

/// A batch is of this many samples for each lane, at most. A GPU's batches must fit in its cache.
inline constexpr u32 most_pooled = 64;
inline constexpr u32 pooled_on_gpu = 16;

/// The loop has `Steps` steps at most, a round takes a multiple of `Period`, and each sample
/// carries `Slots` numbers. The first of them is 1 while it goes on.
template <class Walk, int Slots, i64 Steps, i64 Period> class Pool {
 public:
  TOMBOLA_INLINE Pool(const Block& block, u64 offset)
      : ahead_(block),
        values_(reinterpret_cast<double*>(block.scratch + offset * group_size)),
        waiting_(reinterpret_cast<u16*>(values_ + i64{Slots} * size)),
        first_sample_(block.first_point * block.replicates + block.replicate) {}

  /// True for each step of the batch that `now` starts, if it starts one.
  TOMBOLA_INLINE bool is_filling(const Visit& now) {
    if (now.done % size != 0) return false;
    if (ahead_.visit().done == now.done) {
      batch_start_ = now.done;
      count_ = taken_ = kept_ = 0;
      first_ = last_ = 0;
    }
    return ahead_.more() && ahead_.visit().done < now.done + size;
  }
  TOMBOLA_INLINE Visit visit_to_fill() {
    const Visit visit = ahead_.visit();
    ahead_.advance();
    places_ = U64(visit.done % size) + place_in_group();
    is_real_ = visit.active();
    return visit;
  }
  TOMBOLA_INLINE void fill(i64 slot, F64 x) const {
    double* const row = values_ + slot * size + lane_of(places_, 0);
    TOMBOLA_UNROLL(16)
    for (int lane = 0; lane < lane_count; ++lane) row[lane] = lane_of(x, lane);
  }

  /// Moves on to the next group of samples that is to take the steps of a round.
  TOMBOLA_INLINE bool next_group() {
    if (taken_ >= count_ && !next_round()) return false;
    const U64 next = U64(taken_) + place_in_group();
    is_real_ = next < U64(count_);
    // Spare lanes repeat the last sample.
    places_ = widen(load_word(look_up(waiting_, lesser(next, U64(count_ - 1)))));
    taken_ += group_size;
    group_barrier();
    return true;
  }
  /// Only its sample numbers are of use.
  TOMBOLA_INLINE Visit visit_of_group() const {
    Visit visit = ahead_.visit();
    visit.first_sample = U64(first_sample_) + (places_ + U64(batch_start_)) * U64(visit.replicates);
    visit.samples_done = 0;
    return visit;
  }
  TOMBOLA_INLINE F64 load(i64 slot) const { return look_up(values_ + slot * size, places_); }
  TOMBOLA_INLINE void store(i64 slot, F64 x) const {
    TOMBOLA_UNROLL(16)
    for (int lane = 0; lane < lane_count; ++lane)
      values_[slot * size + lane_of(places_, lane)] = lane_of(x, lane);
  }

  /// Puts the samples in hand whose flag is 1 on the list for the next round.
  TOMBOLA_INLINE void keep(F64 flag) {
    const Mask goes_on = is_real_ && flag == F64(1.0);
#if defined(__CUDACC__)
    const u32 flags = __ballot_sync(whole_warp, goes_on);
    if (goes_on) waiting_[kept_ + __popc(flags & ((1U << thread_in_group()) - 1))] = places_;
    kept_ += __popc(flags);
#else
    const u32 flags = lane_flags(goes_on);
    TOMBOLA_UNROLL(16)
    for (int lane = 0; lane < lane_count; ++lane) {
      waiting_[kept_] = static_cast<u16>(lane_of(places_, lane));
      kept_ += (flags >> lane) & 1U;
    }
#endif
  }

  /// What a sample's loop ended with.
  TOMBOLA_INLINE F64 result(const Visit& visit, i64 slot) const {
    return load_lanes(values_ + slot * size + visit.done % size + thread_in_group());
  }

  /// The steps of this round, in groups of `Period`.
  TOMBOLA_INLINE i64 first_group() const { return first_ / Period; }
  TOMBOLA_INLINE i64 end_group() const { return (last_ + Period - 1) / Period; }

 private:
  static constexpr u32 most = group_size * (on_gpu ? pooled_on_gpu : most_pooled);
  static constexpr u32 size = Walk::block_points < most ? Walk::block_points : most;

  /// Rounds grow while few samples leave, since packing then gains less than it costs.
  TOMBOLA_INLINE bool next_round() {
    group_barrier();
    if (last_ == 0) length_ = first_length;
    if (last_ > 0 && 8 * kept_ > 7 * count_ && length_ < 64) length_ *= 2;
    if (last_ > 0 && 2 * kept_ < count_ && length_ > first_length) length_ /= 2;
    count_ = last_ < Steps ? kept_ : 0;
    taken_ = kept_ = 0;
    first_ = last_;
    last_ = lesser(first_ + length_, Steps);
    return count_ > 0;
  }

  static constexpr i64 first_length = (8 + Period - 1) / Period * Period;

  Walk ahead_;
  double* values_;
  /// The places in the batch of the samples that go on: `count_` in this round, of which `taken_`
  /// have had their turn, and `kept_` for the next.
  u16* waiting_;
  u32 count_ = 0;
  u32 taken_ = 0;
  u32 kept_ = 0;
  i64 first_ = 0;
  i64 last_ = 0;
  i64 length_ = first_length;
  u64 first_sample_;
  u32 batch_start_ = 0;
  /// Of the samples in hand.
  U64 places_{0};
  Mask is_real_{false};
};

}  // namespace tombola
