#include "core/outside/points.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace tombola {

namespace {

/// A slot is fetched into the cache this many points before it is needed.
constexpr i64 look_ahead = 16;

}  // namespace

std::vector<u64> KnownPoints::hashes_of(std::span<const double> rows, i64 stride) const {
  std::vector<u64> hashes(rows.size() / stride + look_ahead);
  for (std::size_t k = 0; k + look_ahead < hashes.size(); ++k)
    hashes[k] = XXH3_64bits(&rows[k * stride], argument_width_ * sizeof(double));
  return hashes;
}

u32& KnownPoints::slot_of(const double* arguments, const u64* hashes) {
  __builtin_prefetch(&slots_[hashes[look_ahead] & number_mask()]);
  const u64 hash = hashes[0];
  for (u64 place = hash;; ++place) {
    u32& slot = slots_[place & number_mask()];
    if (slot == 0 || ((slot & ~number_mask()) == tag_of(hash) &&
                      std::memcmp(&rows_[((slot & number_mask()) - 1) * width_], arguments,
                                  argument_width_ * sizeof(double)) == 0))
      return slot;
  }
}

void KnownPoints::index_points(u64 slots) {
  slots_.assign(slots, 0);
  const std::vector<u64> hashes = hashes_of(rows_, width_);
  for (i64 k = 0; k < size(); ++k)
    slot_of(&rows_[k * width_], &hashes[k]) = tag_of(hashes[k]) | (k + 1);
  rows_.reserve(slots / 2 * width_);
}

std::vector<i64> KnownPoints::find_or_add(std::span<const double> arguments, bool pins) {
  const i64 count = std::ssize(arguments) / argument_width_;
  if (const u64 needed = 2 * (size() + count); needed > slots_.size())
    index_points(std::bit_ceil(needed));
  const std::vector<u64> hashes = hashes_of(arguments, argument_width_);

  std::vector<i64> numbers(count, -1);
  rows_.resize((size() + count) * width_);
  for (i64 k = 0; k < count; ++k) {
    const auto own = arguments.subspan(k * argument_width_, argument_width_);
    if (std::ranges::any_of(own, [](double x) { return std::isnan(x); })) continue;
    u32& slot = slot_of(own.data(), &hashes[k]);
    if (slot == 0) {
      std::ranges::copy(own, &rows_[size() * width_]);
      pinned_.push_back(false);
      ++unpinned_;
      slot = tag_of(hashes[k]) | size();
    }
    numbers[k] = (slot & number_mask()) - 1;
    if (!pins || pinned_[numbers[k]]) continue;
    pinned_[numbers[k]] = true;
    --unpinned_;
  }
  rows_.resize(size() * width_);
  answered_.resize(size());
  return numbers;
}

void KnownPoints::note_answered(std::span<const double> rows) {
  std::fill_n(answered_.begin() + (rows.data() - rows_.data()) / width_, rows.size() / width_,
              true);
}

void KnownPoints::restore(std::span<const double> rows) {
  for (; !rows.empty(); rows = rows.subspan(width_)) {
    const i64 number = find_or_add(rows.first(argument_width_), true)[0];
    if (number < 0) continue;
    std::ranges::copy(rows.first(width_), &rows_[number * width_]);
    answered_[number] = true;
  }
}

void KnownPoints::forget_unpinned() {
  i64 kept = 0;
  for (i64 k = 0; k < size(); ++k) {
    if (pinned_[k])
      std::memmove(&rows_[kept++ * width_], &rows_[k * width_], width_ * sizeof(double));
  }
  rows_.resize(kept * width_);
  pinned_.assign(kept, true);
  answered_.assign(kept, true);
  unpinned_ = 0;
  index_points(slots_.size());
}

}  // namespace tombola
