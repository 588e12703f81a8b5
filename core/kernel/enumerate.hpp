// Scalar inputs under enumeration, in the form that arrangements have: `unrank` and `next`.
#pragma once

#include "core/kernel/lanes.hpp"

namespace tombola::digits {

/// Item i runs through the whole numbers from low[i] to high[i], the last item fastest.
struct State {
  const double* low;
  const double* high;
};

template <int Count> struct Odometer {
  static TOMBOLA_INLINE void unrank(const State& state, u64 rank, Items<double> x) {
    for (int i = Count - 1; i >= 0; --i) {
      const u64 choices = static_cast<u64>(state.high[i] - state.low[i]) + 1;
      x[i] = state.low[i] + static_cast<double>(rank % choices);
      rank /= choices;
    }
  }

  static TOMBOLA_INLINE bool next(const State& state, Items<double> x) {
    bool moved = false;
    TOMBOLA_UNROLL(16)
    for (int i = Count - 1; i >= 0; --i) {
      if (moved) break;
      moved = x[i] < state.high[i];
      x[i] = moved ? x[i] + 1 : state.low[i];
    }
    return moved;
  }
};

}  // namespace tombola::digits
