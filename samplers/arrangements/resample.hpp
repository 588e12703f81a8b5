/*
tombola: 1
input: resample
summary: Items or rows drawn with replacement, for the bootstrap.
parameters:
  v: {type: vector, about: what to draw from}
  size: {optional: true, about: how many to draw; as many as v has if left out}
from: bits
value: v[drawn]
has: [prepare]
examples:
  - resample([1, 2, 3, 4])
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::resample {

struct State {};

template <u32 Choices, u32 Size> struct Positions {
  static TOMBOLA_INLINE void draw(const State& /*state*/, RandomWords<Word>& random,
                                  Lanes<u32>* x) {
    constexpr u32 batch = draws_per_word(Choices);
    u32 product = 1;
    for (u32 k = 0; k < batch; ++k) product *= Choices;
    for (u32 first = 0; first < Size; first += batch) {
      Word word = random.word_for(product);
      TOMBOLA_UNROLL(8)
      for (u32 k = 0; k < batch; ++k) {
        if (first + k < Size) x[first + k] = to_cell(take(word, Choices));
      }
    }
  }
};

#if defined(TOMBOLA_HOST)
inline State prepare(Setup& setup) {
  const i64 choices = setup.vector("v").rows();
  if (setup.rank("v") == 0 || choices == 0)
    setup.fail("v", "v must be a vector or a matrix, and not empty");
  setup.size = setup.given("size") ? static_cast<i64>(setup.whole("size", 1, 1 << 24)) : choices;
  setup.fast = {
      .type = "Positions<" + std::to_string(choices) + ", " + std::to_string(setup.size) + ">",
      .draws_lanes = true,
      .cells = FastPath::Cells::words,
      .bound = choices};
  return {};
}
#endif

}  // namespace tombola::plugins::resample
