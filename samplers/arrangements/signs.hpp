/*
tombola: 1
input: signs
summary: n values of -1 or +1, for paired tests.
manual: |
  A p-value's observed value is the statistic with every sign +1.
parameters:
  n: how many
from: bits
value: "[-1, 1][drawn]"
has: [prepare, unrank, next]
examples:
  - signs(6)
*/
#pragma once

#include "samplers/common/label_masks.hpp"

namespace tombola::plugins::signs {

struct State {};

/// One mask, of the items that are -1. Its complement is the rank.
template <u32 Size> struct Flips {
  using Masks = label_masks::Masks<Size, 2>;

  static TOMBOLA_INLINE void draw(const State& /*state*/, RandomWords<Word>& random,
                                  Lanes<u32>* x) {
    TOMBOLA_UNROLL(4)
    for (u32 k = 0; k < Masks::words; ++k) x[k] = to_cell(random.word());
  }
  static TOMBOLA_INLINE void unrank(const State& /*state*/, u64 rank, Items<u32> x) {
    Masks::store(x, 0, (1UL << (Size % 64)) - 1 - rank);
  }
  static TOMBOLA_INLINE bool next(const State& /*state*/, Items<u32> x) {
    const u64 mask = Masks::load(x, 0);
    Masks::store(x, 0, mask - 1);
    return mask != 0;
  }
};

#if defined(TOMBOLA_HOST)
inline State prepare(Setup& setup) {
  setup.size = static_cast<i64>(setup.whole("n", 1, 1 << 24));
  setup.cases = std::ldexp(1.0L, static_cast<int>(setup.size));
  setup.observed.assign(setup.size, 1);
  setup.fast = {.type = "Flips<" + std::to_string(setup.size) + ">",
                .draws_lanes = true,
                .cells = FastPath::Cells::label_masks,
                .cell_count = (setup.size + 31) / 32,
                .bound = 2};
  return {};
}
#endif

}  // namespace tombola::plugins::signs
