// Counts of the samples that meet some conditions: probabilities and unadjusted p-values.
#pragma once

#include "core/kernel/accumulators/tally.hpp"

namespace tombola::outputs {

/// Counts: invalid, used, then each condition's. With weights, sums: used, then each condition's.
template <i64 ItemCount, bool Weighted, int Conditions> class Hits
    : public Tally<ItemCount, 2 + Conditions, Weighted ? 1 + Conditions : 0, Weighted> {
 public:
  using Hits::Tally::Tally;

  /// The conditions are of one value, so the others are unknown where the first is.
  template <class... T>
  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth condition, Truth first, T... others) {
    const Mask used = this->screen(visit, item, condition, first.unknown);
    const Mask masks[] = {used, used && first.holds, (used && others.holds)...};
    this->update(item, [&](auto& share) __attribute__((always_inline)) {
      TOMBOLA_UNROLL(4)
      for (int k = 0; k <= Conditions; ++k) {
        share.count(used_count + k, masks[k]);
        if constexpr (Weighted)
          share.sums[k] = add_where(share.sums[k], known(masks[k]), visit.weight);
      }
    });
  }
};

#if defined(__CUDACC__)

using WeightedTails = Hits<1, true, 2>;

#else

/// The same as Hits<1, true, 2> for a p-value's two tails. Most steps have no tie, so that each lane
/// is in one tail alone, and two sums and a count tell all.
class WeightedTails : public Hits<1, true, 2> {
 public:
  using Hits::Hits;

  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth condition, Truth upper, Truth lower) {
    // Neither tail holds where the value is NaN.
    if (any(!visit.whole) || any(!condition.holds || condition.unknown) ||
        !all(upper.holds != lower.holds)) {
      return Hits::add(visit, item, condition, upper, lower);
    }
    untied_ += lane_count;
    above_.add(upper.holds);
    if (visit.weightless) return;
    weight_above_ = add_where(weight_above_, known(upper.holds), visit.weight);
    weight_below_ = add_where(weight_below_, known(lower.holds), visit.weight);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): kernels name the exact type.
  TOMBOLA_INLINE void flush() {
    update(0, [&](Share& share) __attribute__((always_inline)) {
      share.counts[used_count].add(untied_);
      share.counts[used_count + 1].add(above_.total());
      share.counts[used_count + 2].add(untied_ - above_.total());
      share.sums[0] += weight_above_ + weight_below_;
      share.sums[1] += weight_above_;
      share.sums[2] += weight_below_;
    });
    Hits::flush();
  }

 private:
  u64 untied_ = 0;
  LaneCount above_;
  F64 weight_above_{0.0};
  F64 weight_below_{0.0};
};

#endif

}  // namespace tombola::outputs
