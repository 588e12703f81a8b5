// Where each accumulator's words lie among those of a run, and how two runs' words are merged.
#pragma once

#include <cmath>
#include <cstdlib>
#include <memory>
#include <span>

#include "core/accumulate/accumulator.hpp"

namespace tombola {

/// Zeroed words. Pages that are never written cost no memory.
class Words {
 public:
  /// Huge pages make random access to many words faster, but one written word then costs 2 MB.
  enum class Pages { any, small, huge };

  explicit Words(u64 count, Pages pages = Pages::any);

  u64* data() const { return words_.get(); }
  u64 size() const { return size_; }
  std::span<u64> all() const { return {data(), size_}; }

 private:
  struct Free {
    void operator()(u64* words) const { std::free(words); }  // NOLINT(cppcoreguidelines-no-malloc)
  };

  std::unique_ptr<u64, Free> words_;
  u64 size_ = 0;
};

class Layout {
 public:
  struct Region {
    u64 pooled;
    u64 own;
  };

  Layout() = default;
  Layout(const std::vector<Accumulator>& accumulators, u32 replicates);

  u64 size() const { return pooled_words + replicates * replicate_words; }
  Words zeros() const {
    return Words(size(), is_sparse_ ? Words::Pages::small : Words::Pages::any);
  }
  /// Exact, so the order of merging makes no difference.
  void merge(std::span<u64> into, std::span<const u64> from) const;

  /// For each accumulator.
  std::vector<Region> regions;
  u64 pooled_words = 0;
  u64 replicate_words = 0;
  u32 replicates = 1;

 private:
  std::vector<Segment> pooled_;
  std::vector<Segment> own_;
  bool is_sparse_ = false;
};

/// The value of an exact sum; NaN if a term was not finite.
long double exact_sum(const u64* words);

}  // namespace tombola
