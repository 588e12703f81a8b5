/*
tombola: 1
input: shuffle
summary: A vector's items, or a matrix's rows, in a uniformly random order.
manual: |
  Every order is exactly as likely. Under `all`, orders that differ only by swapping equal items
  are one case. A p-value's observed value is the statistic of the unshuffled data.
parameters:
  v: {type: vector, about: what to shuffle}
  within: {type: vector, optional: true, about: a label for each item; items stay within their block}
  size: {optional: true, about: how many to deal from the front; all if left out}
from: bits
has: [prepare, unrank, next]
examples:
  - shuffle(1..5)
  - shuffle([0, 0, 0, 1, 1, 1, 2, 2])
  - shuffle(1..6, within=[1, 2, 1, 2, 1, 2])
  - shuffle([1, 1, 2, 3, 3], size=3)
*/
#pragma once

#include "samplers/common/multisets.hpp"

#if defined(TOMBOLA_HOST)
#include "samplers/common/multiset_setup.hpp"
#endif

namespace tombola::plugins::shuffle {

inline constexpr int most_labels = 4;

struct State {
  multisets::Blocks blocks;
  /// For masks: how many items have each label or less.
  u32 cumulative[most_labels];
  /// For a whole shuffle of more labels than that: each item's.
  const u32* codes;
};

/// A few labels, as in a test of two or three groups.
template <u32 Size, int Count> struct Labels {
  using Masks = label_masks::Masks<Size, Count>;

  static TOMBOLA_INLINE void draw(const State& state, RandomWords<Word>& random, Lanes<u32>* x) {
    Masks::draw(state.cumulative, random, x);
  }
  static TOMBOLA_INLINE void unrank(const State& state, u64 rank, Items<u32> x) {
    Masks::unrank(state.cumulative, state.blocks.cases, rank, x);
  }
  static TOMBOLA_INLINE bool next(const State& /*state*/, Items<u32> x) { return Masks::next(x); }
};

/// Swaps item i with each lane's item j.
template <class Cell> TOMBOLA_INLINE void swap_items(Lanes<Cell>* x, u32 i, U64 j) {
  TOMBOLA_UNROLL(16)
  for (int lane = 0; lane < lane_count; ++lane) {
    const Items<Cell> own(lane_start(x, lane));
    const Cell held = own[i];
    own[i] = own[static_cast<i64>(lane_of(j, lane))];
    own[static_cast<i64>(lane_of(j, lane))] = held;
  }
}

/// Fisher and Yates's shuffle of the positions, stopping once `Dealt` are settled.
template <u32 Size, u32 Dealt> struct Positions {
  template <class Cell> static TOMBOLA_INLINE void draw(const State& /*state*/,
                                                        RandomWords<Word>& random, Lanes<Cell>* x) {
    for (u32 i = 0; i < Size; ++i) x[i] = Lanes<Cell>(static_cast<Cell>(i));
    constexpr u32 swaps = Dealt < Size ? Dealt : Size - 1;
    // Beyond the cache, a CPU makes each swap some draws later, once its items have been fetched.
    constexpr u32 delay = on_gpu || Size <= (1 << 16) ? 0 : 8;
    U64 waiting[delay + 1];
    falling_draws<Size, swaps>(random,
                               [&](u32 i, WordProduct<Word> drawn) __attribute__((always_inline)) {
                                 const U64 j = widen(drawn.high + Word(i));
                                 if constexpr (delay == 0) {
                                   swap_items(x, i, j);
                                 } else {
                                   prefetch(lane_start(x, 0), j * U64(lane_count));
                                   if (i >= delay) swap_items(x, i - delay, waiting[i % delay]);
                                   waiting[i % delay] = j;
                                 }
                               });
    if constexpr (delay > 0) {
      for (u32 i = swaps - delay; i < swaps; ++i) swap_items(x, i, waiting[i % delay]);
    }
  }
};

/// All the positions, or the items' codes, by the inside-out form of that shuffle: each new item takes
/// a random place among those so far, whose item moves to the end.
template <u32 Size, bool Coded> struct Whole {
  template <class Cell>
  static TOMBOLA_INLINE void draw(const State& state, RandomWords<Word>& random, Lanes<Cell>* x) {
    const u32* const codes = state.codes;
    falling_draws<Size, Size, true>(
        random, [&](u32 i, WordProduct<Word> drawn) __attribute__((always_inline)) {
          const auto item = static_cast<Cell>(Coded ? codes[i] : i);
          const U64 places = widen(drawn.high * Word(lane_count));
          Cell* const last = lane_start(x + i, 0);
          TOMBOLA_UNROLL(16)
          for (int lane = 0; lane < lane_count; ++lane) {
            Cell& taken = lane_start(x, lane)[lane_of(places, lane)];
            last[lane] = taken;
            taken = item;
          }
        });
  }
};

/// The positions for a few cards of a large deck, with no deck: undoing the earlier swaps shows
/// where each card started.
template <u32 Size, u32 Dealt> struct Hand {
  static TOMBOLA_INLINE void draw(const State& /*state*/, RandomWords<Word>& random,
                                  Lanes<u32>* x) {
    Word swapped[Dealt];
    falling_draws<Size, Dealt>(random, [&](u32 i, WordProduct<Word> drawn) __attribute__((
                                           always_inline)) { swapped[i] = drawn.high + Word(i); });
    TOMBOLA_UNROLL(16)
    for (u32 i = 0; i < Dealt; ++i) {
      Word place = swapped[i];
      TOMBOLA_UNROLL(16)
      for (u32 k = i; k > 0; --k) place = select(place == swapped[k - 1], Word(k - 1), place);
      x[i] = to_cell(place);
    }
  }
};

/// The same within blocks, of the positions or, when enumerating, of the items' codes.
struct InBlocks {
  static TOMBOLA_INLINE void draw(const State& state, RandomWords<Word>& random, Lanes<u32>* x) {
    const multisets::Blocks& blocks = state.blocks;
    for (u32 i = 0; i < blocks.size; ++i) x[i] = Lanes<u32>(blocks.least[i]);
    for (u32 slot = 0; slot < blocks.size; ++slot) {
      const u32 left = blocks.end[slot] - slot;
      if (left == 1 || slot >= blocks.dealt_end[slot]) continue;
      Word word = random.word_for(left);
      const U64 other = widen(take(word, left) + Word(slot));
      swap_items(x, blocks.position_of_slot[slot],
                 widen(load_word(look_up(blocks.position_of_slot, other))));
    }
  }
  static void unrank(const State& state, u64 rank, Items<u32> x) {
    multisets::unrank(state.blocks, rank, x);
  }
  static bool next(const State& state, Items<u32> x) { return multisets::next(state.blocks, x); }
};

#if defined(TOMBOLA_HOST)

/// For when what is drawn is the items' codes and not their positions.
inline void draw_codes(Setup& setup, const std::vector<u32>& codes) {
  FastPath& fast = setup.fast;
  fast.bound = std::ranges::max(codes) + 1;
  std::vector<double> examples(fast.bound);
  for (std::size_t i = 0; i < codes.size(); ++i) examples[codes[i]] = static_cast<double>(i);
  fast.definitions["examples"] = {examples, 0};
  fast.value = "v[examples[drawn]]";
  fast.is_permutation = fast.is_permutation && fast.bound == setup.size;
  setup.observed.assign(codes.begin(), codes.begin() + setup.size);
}

inline void count_labels(FastPath& fast, const std::vector<u32>& codes) {
  fast.label_counts.resize(fast.bound);
  for (const u32 code : codes) ++fast.label_counts[code];
}

inline int cell_bytes(i64 bound) { return bound <= (1 << 8) ? 1 : (bound <= (1 << 16) ? 2 : 4); }

inline State prepare(Setup& setup) {
  const Vector v = setup.vector("v");
  if (setup.rank("v") == 0)
    setup.fail("v", "v must be a vector or a matrix; for the numbers 0 to n - 1, write 0..n-1");
  if (v.size() == 0) setup.fail("v", "there is nothing to shuffle");
  const auto n = static_cast<u32>(v.rows());
  const u32 dealt = setup.given("size") ? low32(setup.whole("size", 1, n)) : n;
  const bool blocked = setup.given("within");
  if (blocked && (setup.rank("within") != 1 || setup.vector("within").size() != n)) {
    setup.fail("within", "within needs a label for each of the " + std::to_string(n) +
                             " items, but has " + std::to_string(setup.vector("within").size()));
  }
  setup.size = dealt;
  FastPath& fast = setup.fast;
  fast = {.draws_lanes = true,
          .cells = FastPath::Cells::words,
          .cell_count = n,
          .bound = n,
          .is_permutation = dealt == n,
          .observed_in_order = true,
          .value = "v[drawn]"};

  // Sorting a long vector only to count its cases would cost more than it tells.
  const std::vector<u32> codes =
      setup.enumerating || n <= (1 << 16) ? multisets::codes_of(v) : std::vector<u32>();
  State state{};
  if (blocked || !codes.empty()) state.blocks = multisets::blocks_of(setup, codes, n, dealt);
  const u32 labels = codes.empty() ? n : std::ranges::max(codes) + 1;
  const bool few_labels =
      labels >= 2 && labels <= most_labels && 2 * labels <= n && setup.rank("v") == 1;
  if (few_labels && !blocked && dealt == n && (!setup.enumerating || n <= 64)) {
    draw_codes(setup, codes);
    fast.type = "Labels<" + std::to_string(n) + ", " + std::to_string(labels) + ">";
    fast.cells = FastPath::Cells::label_masks;
    fast.cell_count = i64{labels - 1} * ((n + 31) / 32);
    count_labels(fast, codes);
    for (const u32 code : codes) {
      for (u32 k = code; k < labels; ++k) ++state.cumulative[k];
    }
  } else if (blocked || setup.enumerating) {
    if (setup.enumerating) draw_codes(setup, codes);
    fast.type = "InBlocks";
  } else if (dealt == n && n > 16 && n <= (1 << 16)) {
    const bool coded = labels <= 256 && 4 * labels <= n && setup.rank("v") == 1;
    if (coded) {
      draw_codes(setup, codes);
      count_labels(fast, codes);
      state.codes = setup.table(codes);
    }
    fast.type = "Whole<" + std::to_string(n) + (coded ? ", true>" : ", false>");
    fast.cell_bytes = cell_bytes(fast.bound);
  } else {
    const bool is_hand = dealt <= 16 || u64{dealt} * dealt <= 2 * u64{n};
    fast.type =
        (is_hand ? "Hand<" : "Positions<") + std::to_string(n) + ", " + std::to_string(dealt) + ">";
    if (is_hand) fast.cell_count = dealt;
    if (!is_hand) fast.cell_bytes = cell_bytes(n);
  }
  return state;
}

#endif

}  // namespace tombola::plugins::shuffle
