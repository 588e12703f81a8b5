// The distinct arrangements of items that stay within their blocks, in lexicographic order.
// Only the first `dealt` positions count. Items are codes, equal for equal items.
#pragma once

#include "samplers/common/label_masks.hpp"

namespace tombola::multisets {

/// Slots list the positions block by block, in ascending order within each.
struct Blocks {
  const u32* position_of_slot;
  const u32* slot_of_position;
  /// For each slot: the end of its block, and of the dealt part of its block.
  const u32* end;
  const u32* dealt_end;
  /// The first arrangement.
  const u32* least;
  u32 size;
  u32 dealt;
  u64 cases;
  /// Whether equal items are only partly dealt, so that cases must be counted the long way.
  bool uneven;
};

inline constexpr u32 most_dealt_unevenly = 64;

/// The distinct ways to deal `dealt` of the ascending codes `code(0)` to `code(count - 1)`.
template <class Number, class F> Number partial_deals(F code, u32 count, u32 dealt) {
  Number ways[most_dealt_unevenly + 1] = {1};
  for (u32 first = 0, last = 0; first < count; first = last) {
    while (last < count && code(last) == code(first)) ++last;
    for (u32 length = dealt; length > 0; --length) {
      u64 places = 1;
      for (u32 copies = 1; copies <= lesser(length, last - first); ++copies) {
        places = label_masks::scaled(places, length - copies + 1, copies);
        ways[length] += ways[length - copies] * places;
      }
    }
  }
  return ways[dealt];
}

inline void unrank(const Blocks& blocks, u64 rank, Items<u32> x) {
  for (u32 i = 0; i < blocks.size; ++i) x[i] = blocks.least[i];
  u64 cases = blocks.cases;
  for (u32 i = 0; i < blocks.dealt && cases > 1; ++i) {
    // The block's items that are left are in ascending order from this slot on.
    const u32 slot = blocks.slot_of_position[i];
    const u32 left = blocks.end[slot] - slot;
    const u32 to_deal = blocks.dealt_end[slot] - slot;
    const auto item = [&](u32 k) -> u32& { return x[blocks.position_of_slot[slot + k]]; };
    const u64 elsewhere = blocks.uneven ? cases / partial_deals<u64>(item, left, to_deal) : 0;
    u32 chosen = 0;
    for (;;) {
      u32 copies = 1;
      while (chosen + copies < left && item(chosen + copies) == item(chosen)) ++copies;
      const auto others = [&](u32 k) { return item(k < chosen ? k : k + 1); };
      const u64 share = blocks.uneven
                            ? elsewhere * partial_deals<u64>(others, left - 1, to_deal - 1)
                            : label_masks::scaled(cases, copies, left);
      if (rank < share || chosen + copies == left) {
        cases = share;
        break;
      }
      rank -= share;
      chosen += copies;
    }
    const u32 code = item(chosen);
    for (u32 k = chosen; k > 0; --k) item(k) = item(k - 1);
    item(0) = code;
  }
}

TOMBOLA_INLINE void swap_slots(const Blocks& blocks, u32 a, u32 b, Items<u32> x) {
  const u32 held = x[blocks.position_of_slot[a]];
  x[blocks.position_of_slot[a]] = x[blocks.position_of_slot[b]];
  x[blocks.position_of_slot[b]] = held;
}

/// Reverses, in each block, the items from position `from` on.
TOMBOLA_INLINE void reverse_from(const Blocks& blocks, u32 from, Items<u32> x) {
  for (u32 i = from; i < blocks.size; ++i) {
    u32 first = blocks.slot_of_position[i];
    const bool follows_another = first > 0 && blocks.end[first - 1] == blocks.end[first] &&
                                 blocks.position_of_slot[first - 1] >= from;
    if (follows_another) continue;
    for (u32 last = blocks.end[first] - 1; first < last; ++first, --last)
      swap_slots(blocks, first, last, x);
  }
}

inline bool next(const Blocks& blocks, Items<u32> x) {
  // With what is not dealt in descending order, the next arrangement must differ in what is.
  reverse_from(blocks, blocks.dealt, x);
  for (u32 i = blocks.dealt; i-- > 0;) {
    const u32 slot = blocks.slot_of_position[i];
    if (slot + 1 == blocks.end[slot] || x[i] >= x[blocks.position_of_slot[slot + 1]]) continue;
    u32 other = blocks.end[slot] - 1;
    while (x[blocks.position_of_slot[other]] <= x[i]) --other;
    swap_slots(blocks, slot, other, x);
    reverse_from(blocks, i + 1, x);
    return true;
  }
  return false;
}

}  // namespace tombola::multisets
