// How reducers are wired into a kernel, and where their words lie in a run's accumulators.
#pragma once

#include <cmath>
#include <cstdlib>
#include <memory>
#include <span>

#include "core/formula/graph.hpp"

namespace tombola {

/// Words that merge in one way.
struct Segment {
  enum class Kind {
    /// Whole numbers of `width` words each, the lowest first, which are added.
    numbers,
    /// Words of which the greater is kept.
    greatest,
    /// Rankings of `width` words each.
    rankings,
  };

  Kind kind = Kind::numbers;
  u64 count = 0;
  u64 width = 1;
};

/// A reducer's kernel part, and what it is fed.
struct Wiring {
  std::string header;
  /// In namespace tombola::outputs.
  std::string type;
  /// The condition and the arguments broadcast to this.
  Shape items;
  NodeId condition = -1;
  std::vector<NodeId> arguments;
  bool takes_truths = false;
  /// For each item, roughly, in additions.
  double cost = 10;
  /// Under `all`, every share that it reports is at least exp of this.
  double least_log_share = -HUGE_VAL;

  /// The kernel part's Tally.
  i64 tally_items = 0;
  int counts = 0;
  int sums = 0;
  /// The words after the first invalid sample, and after each replicate's tally.
  std::vector<Segment> pooled;
  std::vector<Segment> own;
  /// If not 0, its pooled words are this many counts, which a GPU may keep in shared memory.
  /// Their place there is added to `type` as its last argument.
  u64 shared_counts = 0;
};

/// Zeroed words. Pages that are never written cost no memory.
class Words {
 public:
  explicit Words(u64 count);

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
  Layout(const std::vector<Wiring>& wirings, u32 replicates);

  u64 size() const { return pooled_words + replicates * replicate_words; }
  /// Exact, so the order of merging makes no difference.
  void merge(std::span<u64> into, std::span<const u64> from) const;

  /// For each wiring.
  std::vector<Region> regions;
  u64 pooled_words = 0;
  u64 replicate_words = 0;
  u32 replicates = 1;

 private:
  std::vector<Segment> pooled_;
  std::vector<Segment> own_;
};

/// The value of an exact sum; NaN if a term was not finite.
long double exact_sum(const u64* words);

}  // namespace tombola
