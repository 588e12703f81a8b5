// Finds, on the host, the blocks of a shuffle and how many cases it has.
#pragma once

#include "samplers/common/multisets.hpp"

namespace tombola::multisets {

/// Each row's rank among the distinct rows. NaN sorts last.
inline std::vector<u32> codes_of(const Vector& v) {
  const auto less = [&](u32 a, u32 b) {
    for (i64 j = 0; j < v.columns(); ++j) {
      const auto key = [&](u32 i) {
        return std::pair(std::isnan(v(i, j)), std::isnan(v(i, j)) ? 0 : v(i, j));
      };
      if (key(a) != key(b)) return key(a) < key(b);
    }
    return false;
  };
  std::vector<u32> order(v.rows());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, less);
  std::vector<u32> codes(order.size());
  for (std::size_t k = 1; k < order.size(); ++k)
    codes[order[k]] = codes[order[k - 1]] + (less(order[k - 1], order[k]) ? 1 : 0);
  return codes;
}

/// The number of distinct deals from one block's ascending codes.
inline long double deals_of(const std::vector<u32>& codes, u32 dealt, bool uneven) {
  const auto count = static_cast<u32>(codes.size());
  if (uneven) return partial_deals<long double>([&](u32 k) { return codes[k]; }, count, dealt);
  long double ways = 1;
  for (u32 k = 0, copies = 0; k < dealt; ++k) {
    copies = k > 0 && codes[k] == codes[k - 1] ? copies + 1 : 1;
    const u32 times = dealt == count ? k + 1 : count - k;
    const long double rough = ways * times / copies;
    ways = rough < 0x1.8p63L ? label_masks::scaled(static_cast<u64>(ways), times, copies) : rough;
  }
  return ways;
}

/// The probability of a partial deal: each item's copies that are left, over all that are left.
inline void define_probability(Setup& setup, const std::vector<u32>& block_of,
                               const std::vector<u32>& codes, u32 dealt) {
  std::vector<double> blocks(block_of.begin(), block_of.end());
  std::vector<double> all_codes(codes.begin(), codes.end());
  auto& definitions = setup.fast.definitions;
  definitions["blocks"] = {blocks, 0};
  definitions["codes"] = {all_codes, 0};
  const std::string own = "blocks[0.." + std::to_string(dealt - 1) + "]";
  const std::string code = setup.enumerating ? "drawn" : "codes[drawn]";
  const std::string present = "(column(blocks) == " + own + ")";
  const std::string earlier =
      "(column(" + own + ") == " + own + " and column(0..len(drawn) - 1) < (0..len(drawn) - 1))";
  setup.fast.logprob = "sum(log((sum(" + present + " and column(codes) == " + code + ") - sum(" +
                       earlier + " and column(" + code + ") == " + code + "))/(sum" + present +
                       " - sum" + earlier + ")))";
}

/// Also counts the cases, if there are codes.
inline Blocks blocks_of(Setup& setup, const std::vector<u32>& codes, u32 n, u32 dealt) {
  const std::vector<u32> block_of =
      setup.given("within") ? codes_of(setup.vector("within")) : std::vector<u32>(n);
  std::vector<u32> positions(n);
  std::iota(positions.begin(), positions.end(), 0U);
  std::vector<u32> least = positions;
  std::ranges::stable_sort(positions, {}, [&](u32 i) { return block_of[i]; });
  std::vector<u32> slots(n);
  std::vector<u32> ends(n);
  std::vector<u32> dealt_ends(n);
  const bool uneven = dealt < n && !codes.empty() && std::ranges::max(codes) + 1 < n;
  const bool countable = !codes.empty() && (!uneven || dealt <= most_dealt_unevenly);
  if (setup.enumerating && !countable)
    setup.fail("size", "with equal items, size may be 64 at most under all");
  setup.cases = countable ? 1 : 0;
  for (u32 first = 0, last = 0; first < n; first = last) {
    u32 dealt_end = first;
    std::vector<u32> own;
    for (; last < n && block_of[positions[last]] == block_of[positions[first]]; ++last) {
      dealt_end += positions[last] < dealt ? 1 : 0;
      if (countable) own.push_back(codes[positions[last]]);
    }
    std::ranges::sort(own);
    if (countable) setup.cases *= deals_of(own, dealt_end - first, uneven);
    for (u32 slot = first; slot < last; ++slot) {
      slots[positions[slot]] = slot;
      ends[slot] = last;
      dealt_ends[slot] = dealt_end;
      if (setup.enumerating) least[positions[slot]] = own[slot - first];
    }
  }
  if (uneven && countable) define_probability(setup, block_of, codes, dealt);
  return {setup.table(positions),
          setup.table(slots),
          setup.table(ends),
          setup.table(dealt_ends),
          setup.table(least),
          n,
          dealt,
          setup.cases < 0x1p64L ? static_cast<u64>(setup.cases) : 0,
          uneven};
}

}  // namespace tombola::multisets
