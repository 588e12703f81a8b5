// Describes each accumulator of core/kernel/accumulators: its type, and the words that it adds to.
// Accumulators know nothing of what is estimated from them.
#pragma once

#include <string>
#include <vector>

#include "tombola/detail/scalar.hpp"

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

struct Accumulator {
  /// The stem of its header, its class in namespace tombola::outputs, and the template's arguments.
  std::string header;
  std::string name;
  std::vector<std::string> parameters;
  bool takes_booleans = false;
  /// For each item, roughly, in additions.
  double cost = 10;

  /// Its Tally has so many counts and exact sums for each item, in each replicate.
  i64 tally_items = 0;
  int counts = 0;
  int sums = 0;
  /// The words after the first invalid sample, and after each replicate's tally.
  std::vector<Segment> pooled;
  std::vector<Segment> own;
  /// If not 0, its pooled words are this many counts, which a GPU may keep in shared memory.
  /// Their place there is its last template argument.
  u64 shared_counts = 0;
  /// Whether most of its words are never written.
  bool is_sparse = false;

  /// Whether its settings follow from its arguments alone, so that outputs can have one in common.
  bool is_reusable = false;
  /// If not 0, it has no words of its own, and stands for the accumulator so many places before it.
  u64 repeats = 0;
};

/// How many items an accumulator has, and whether cases have unequal probabilities.
struct Tallied {
  i64 items = 1;
  bool weighted = false;
};

Accumulator hits_accumulator(Tallied tallied, int conditions);
/// Takes the two tails of a p-value.
Accumulator tails_accumulator(Tallied tallied);
Accumulator max_t_accumulator(Tallied statistics, bool steps_down);
Accumulator moments_accumulator(Tallied tallied, int variables, int degree, bool tails);
/// With `pools`, replicates have one set of bins between them. With `keeps_bands` too, each also has
/// coarser ones.
Accumulator quantile_accumulator(Tallied tallied, u64 octaves, bool pools, bool keeps_bands);
Accumulator ranking_accumulator(Tallied tallied, u64 k);

struct AxisBins {
  i64 count;
  bool even;
};
Accumulator histogram_accumulator(Tallied tallied, const std::vector<AxisBins>& axes,
                                  bool sums_weights);
/// Writes down the items of so many samples.
Accumulator record_accumulator(i64 items, u64 rows);

}  // namespace tombola
