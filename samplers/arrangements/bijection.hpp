/*
tombola: 1
input: bijection
summary: A pseudo-random permutation of 0..n-1 that is never stored.
manual: |
  p[i] takes the same time for any n up to 2^53. The keyed method is a Feistel network with a fresh
  key for each sample, and is exactly uniform up to n = 16. The affine method gives (a*i + b) mod n,
  which is far from a uniform permutation; a and b are drawn if they are left out.
  A p-value's observed value is the statistic with p[i] = i.
parameters:
  n: how many items
  method: {choices: [keyed, affine], about: the family of permutations}
  a: {optional: true, about: "the affine multiplier, which must share no factor with n"}
  b: {optional: true, about: the affine offset}
from: bits
has: [prepare]
examples:
  - bijection(5)
  - bijection(40)
*/
#pragma once

#include "tombola/detail/feistel.hpp"
#include "tombola/detail/packed_permutation.hpp"
#include "tombola/plugin.hpp"

namespace tombola::plugins::bijection {

/// Stands for an `a` or `b` that is to be drawn.
inline constexpr u64 drawn = ~0UL;

struct State {
  u64 n;
  u64 a;
  u64 b;
};

template <u64 Size> struct Keyed {
  static TOMBOLA_INLINE void draw(const State& /*state*/, RandomWords<Word>& random,
                                  Lanes<u32>* key) {
    TOMBOLA_UNROLL(16)
    for (int k = 0; k < feistel_key_words; ++k) key[k] = to_cell(random.word());
  }
  static TOMBOLA_INLINE U64 item(const State& /*state*/, const Lanes<u32>* key, U64 i) {
    constexpr FeistelGrid grid = feistel_grid(Size);
    return feistel(
        grid, [&](int k) __attribute__((always_inline)) { return load_word(key[k]); }, i);
  }
};

inline void store_number(Items<u32> key, i64 k, u64 x) {
  key[2 * k] = low32(x);
  key[2 * k + 1] = low32(x >> 32);
}
TOMBOLA_INLINE U64 load_number(const Lanes<u32>* key, i64 k) {
  return widen(load_word(key[2 * k])) | (widen(load_word(key[2 * k + 1])) << 32);
}

/// Up to 16 items, whose whole permutation fits in the key.
struct Packed {
  static void draw(const State& state, Random& random, Items<u32> key) {
    store_number(key, 0, packed_permutation(static_cast<int>(state.n), random));
  }
  static TOMBOLA_INLINE U64 item(const State& /*state*/, const Lanes<u32>* key, U64 i) {
    const U64 packed = load_number(key, 0);
    return from_lanes<u64>(
        [&](int lane) { return packed_item(lane_of(packed, lane), lane_of(i, lane)); });
  }
};

inline bool coprime(u64 a, u64 n) {
  while (a != 0) {
    const u64 rest = n % a;
    n = a;
    a = rest;
  }
  return n == 1;
}

struct Affine {
  static void draw(const State& state, Random& random, Items<u32> key) {
    u64 a = state.a;
    while (a == drawn || !coprime(a, state.n)) a = random.below(state.n);
    store_number(key, 0, a);
    store_number(key, 1, state.b == drawn ? random.below(state.n) : state.b);
  }

  static TOMBOLA_INLINE U64 item(const State& state, const Lanes<u32>* key, U64 i) {
    // The quotient from doubles is off by a few at most, so the remainder is right modulo 2^64.
    const U64 a = load_number(key, 0);
    const U64 quotient = large_to_bits(
        floor(large_to_double(a) * (large_to_double(i) / static_cast<double>(state.n))));
    const U64 n(state.n);
    U64 rest = a * i + load_number(key, 1) + U64(4 * state.n) - quotient * n;
    while (any(rest >= n)) rest = select(rest >= n, rest - n, rest);
    return rest;
  }
};

#if defined(TOMBOLA_HOST)
inline State prepare(Setup& setup) {
  const u64 n = setup.whole("n", 1, 1UL << 53);
  const State state{n, setup.given("a") ? setup.whole("a") % n : drawn,
                    setup.given("b") ? setup.whole("b") % n : drawn};
  const bool affine = setup.word("method") == "affine";
  if (!affine && (setup.given("a") || setup.given("b")))
    setup.fail("method", "a and b go with method=affine");
  if (setup.given("a") && !coprime(state.a, n)) {
    setup.fail("a", "a = " + std::to_string(setup.whole("a")) + " shares a factor with n = " +
                        std::to_string(n) + ", so (a*i + b) mod n would repeat values");
  }
  const bool keyed = !affine && n > most_packed;
  setup.size = static_cast<i64>(n);
  setup.fast = {
      .type = keyed ? "Keyed<" + std::to_string(n) + "UL>" : (affine ? "Affine" : "Packed"),
      .draws_lanes = keyed,
      .cells = FastPath::Cells::key,
      .cell_count = keyed ? feistel_key_words : 4,
      .bound = setup.size,
      .is_permutation = true,
      .observed_in_order = true};
  return state;
}
#endif

}  // namespace tombola::plugins::bijection
