// Calls each header-only piece, as a user's kernel would.
#pragma once

#include "tests/library/calls.hpp"
#include "tombola/bijection.hpp"

namespace tombola::test {

/// Writes `piece_words` words.
TOMBOLA_FUNCTION void use_each_piece(HaltonPoints halton, SobolPoints sobol, u64 number, u64* out) {
  out[0] = bits_of(halton(number << 20, 2));
  out[1] = bits_of(sobol(number << 20, 2));
  Random random(7, 0, number);
  out[2] = bits_of(random.uniform());
  out[3] = hash_below(number, 1000);
  const Bijection bijection(number + 1, 7, number);
  out[4] = bijection(number / 2);
  out[5] = bijection.inverse(number / 3);
  unrank_permutation(number, 7, out + 6);
  unrank_composition(number, 30, 4, out + 13);
  unrank_permutation(0, 7, out + 17);
  random.shuffle(out + 17, 7);
}

}  // namespace tombola::test
