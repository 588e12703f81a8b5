#include "core/estimate/evidence.hpp"

#include <algorithm>

#include "core/kernel/words.hpp"

namespace tombola {

u64 Evidence::count(i64 item, int k) const {
  u64 total = 0;
  for (std::size_t r = 0; r < own.size(); ++r) total += count(item, k, r);
  return total;
}

long double Evidence::sum(i64 item, int k, std::size_t replicate) const {
  return exact_sum(own[replicate] + accumulator->tally_items * accumulator->counts +
                   (item * accumulator->sums + k) * sum_words);
}

long double Evidence::sum(i64 item, int k) const {
  long double total = 0;
  for (std::size_t r = 0; r < own.size(); ++r) total += sum(item, k, r);
  return total;
}

const u64* Evidence::rest(std::size_t replicate) const {
  return own[replicate] +
         accumulator->tally_items * (accumulator->counts + i64{accumulator->sums} * sum_words);
}

Evidence evidence_of(const Accumulator& accumulator, const Layout& layout, std::size_t place,
                     const Words& words, Points points, SampleRange samples, u64 all_samples) {
  const Layout::Region& region = layout.regions[place];
  Evidence evidence{.accumulator = &accumulator,
                    .pooled = pooled_words_of(layout, place, words),
                    .points = points,
                    .partial = points == Points::cases && samples.count < all_samples,
                    .first_sample = samples.first,
                    .samples = samples.count};
  // A run of fewer samples than replicates leaves the later replicates empty.
  for (u64 r = 0; r < std::clamp<u64>(samples.count, 1, layout.replicates); ++r) {
    evidence.own.push_back(words.data() + layout.pooled_words + r * layout.replicate_words +
                           region.own);
  }
  return evidence;
}

}  // namespace tombola
