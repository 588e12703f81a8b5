// Writes values down instead of reducing them: for the pilot, `tombola sample` and replays.
#pragma once

#include "core/kernel/accumulators/tally.hpp"

namespace tombola::outputs {

/// The pooled words hold the bits of each value, a row for each sample.
/// Settings: the bits of the first sample's number, and of the number of rows.
template <i64 ItemCount> class Record {
 public:
  TOMBOLA_INLINE explicit Record(const Slots& slots) : slots_(slots) {}

  TOMBOLA_INLINE void add(const Visit& visit, i64 item, Truth /*condition*/, F64 x) const {
    for (int lane = 0; lane < lane_count; ++lane) {
      const u64 row = lane_of(visit.sample(), lane) - bits_of(slots_.settings[0]);
      if (lane_of(visit.active(), lane) && row < bits_of(slots_.settings[1])) {
        slots_.pooled[1 + row * ItemCount + item] = bits_of(lane_of(x, lane));
      }
    }
  }

  TOMBOLA_INLINE void finish_sample(const Visit& /*visit*/) {}
  TOMBOLA_INLINE void flush() {}

 private:
  Slots slots_;
};

}  // namespace tombola::outputs
