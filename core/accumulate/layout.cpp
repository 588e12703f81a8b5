#include "core/accumulate/layout.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "core/kernel/accumulators/ranking.hpp"
#include "core/support/error.hpp"

namespace tombola {
namespace {

constexpr double most_bytes = 0x1p33;

u64 words_of(std::span<const Segment> segments) {
  u64 words = 0;
  for (const Segment& segment : segments) words += segment.count * segment.width;
  return words;
}

/// Merges the segments at `into` and `from`, and moves both past them.
void merge_segments(const std::vector<Segment>& segments, u64*& into, const u64*& from) {
  for (const auto& [kind, count, width] : segments) {
    for (u64 k = 0; k < count; ++k, into += width, from += width) {
      if (kind == Segment::Kind::greatest) {
        // Writing only a change leaves pages of zeros without memory.
        if (*from > *into) *into = *from;
      } else if (kind == Segment::Kind::numbers) {
        for (int limb = 0; limb < static_cast<int>(width); ++limb) {
          add_carrying(into, static_cast<int>(width), limb, from[limb], false);
        }
      } else {
        for (u64 i = 0; i < width / 2; ++i) {
          const outputs::Ranked entry = outputs::ranked_at(from, i);
          if (entry.key != 0) outputs::offer(into, width / 2, entry);
        }
      }
    }
  }
}

}  // namespace

Words::Words(u64 count, Pages pages)
    // NOLINTNEXTLINE(cppcoreguidelines-no-malloc): only calloc gives zeros without writing them.
    : words_(static_cast<u64*>(std::calloc(count + 1, sizeof(u64)))), size_(count) {
  if (!words_) fail_machine("out of memory for {} MB of accumulators", count >> 17);
  void* first_page = data();
  std::size_t bytes = count * sizeof(u64);
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (pages != Pages::any && std::align(page, page, first_page, bytes) != nullptr)
    madvise(first_page, bytes / page * page,
            pages == Pages::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

Layout::Layout(const std::vector<Accumulator>& accumulators, u32 replicates)
    : replicates(replicates) {
  for (const Accumulator& accumulator : accumulators) {
    if (accumulator.repeats > 0) {
      regions.push_back(regions.at(regions.size() - accumulator.repeats));
      continue;
    }
    regions.push_back({pooled_words, replicate_words});
    is_sparse_ = is_sparse_ || accumulator.is_sparse;
    const std::size_t pooled_before = pooled_.size();
    const std::size_t own_before = own_.size();
    pooled_.push_back({Segment::Kind::greatest, 1});
    pooled_.insert(pooled_.end(), accumulator.pooled.begin(), accumulator.pooled.end());
    const auto items = static_cast<u64>(accumulator.tally_items);
    own_.push_back({Segment::Kind::numbers, items * accumulator.counts});
    own_.push_back({Segment::Kind::numbers, 2 * items * accumulator.sums, sum_limbs});
    own_.insert(own_.end(), accumulator.own.begin(), accumulator.own.end());
    pooled_words += words_of(std::span(pooled_).subspan(pooled_before));
    replicate_words += words_of(std::span(own_).subspan(own_before));
  }
  const double bytes =
      8 * (static_cast<double>(pooled_words) + replicates * static_cast<double>(replicate_words));
  if (bytes > most_bytes) {
    fail({},
         "the outputs would need {:.1f} GB of accumulators, and the limit is {:.1f} GB; ask for "
         "fewer items, bins or replicates",
         bytes / 1e9, most_bytes / 1e9);
  }
}

void Layout::merge(std::span<u64> into, std::span<const u64> from) const {
  u64* target = into.data();
  const u64* source = from.data();
  merge_segments(pooled_, target, source);
  for (u32 r = 0; r < replicates; ++r) merge_segments(own_, target, source);
}

long double exact_sum(const u64* words) {
  const u64* larger = words;
  const u64* smaller = words + sum_limbs;
  if (larger[sum_limbs - 1] != 0 || smaller[sum_limbs - 1] != 0) return NAN;
  int top = sum_limbs - 1;
  while (top > 0 && larger[top] == smaller[top]) --top;
  const bool negative = larger[top] < smaller[top];
  if (negative) std::swap(larger, smaller);
  long double sum = 0;
  bool borrow = false;
  for (int limb = 0; limb <= top; ++limb) {
    const u64 difference = larger[limb] - smaller[limb] - (borrow ? 1 : 0);
    borrow = larger[limb] < smaller[limb] || (borrow && larger[limb] == smaller[limb]);
    if (difference != 0) sum += std::ldexp(static_cast<long double>(difference), 64 * limb - 1074);
  }
  return negative ? -sum : sum;
}

}  // namespace tombola
