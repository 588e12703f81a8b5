// Counts of the samples that meet some conditions: probabilities and unadjusted p-values.
#pragma once

#include "core/outputs/kernel.hpp"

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

}  // namespace tombola::outputs
