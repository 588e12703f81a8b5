// Counts of the samples that meet some conditions: probabilities and unadjusted p-values.
#pragma once

#include "core/outputs/kernel.hpp"

namespace tombola::outputs {

/// Counts: invalid, used, then each condition's. With weights, sums: used, then each condition's.
template <i64 ItemCount, bool Weighted, int Conditions> class Hits
    : public Tally<ItemCount, 2 + Conditions, Weighted ? 1 + Conditions : 0, Weighted> {
 public:
  using Hits::Tally::Tally;

  template <class... T>
  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth condition, T... truths) {
    const Mask used = this->screen(visit, item, condition, (truths.unknown || ...));
    const Mask masks[] = {used, (used && truths.holds)...};
    this->update(item, [&](auto& share) __attribute__((always_inline)) {
      TOMBOLA_UNROLL(4)
      for (int k = 0; k <= Conditions; ++k) {
        share.count(used_count + k, masks[k]);
        if constexpr (Weighted) share.sums[k] += select(masks[k], visit.weight, Wide(0.0));
      }
    });
  }
};

}  // namespace tombola::outputs
