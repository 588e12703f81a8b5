// What the host tells a kernel, beside the experiment's own arguments.
#pragma once

#include "tombola/detail/scalar.hpp"

namespace tombola {

/// Some consecutive blocks of every replicate. Task t is block t % blocks of replicate t / blocks.
struct Launch {
  u64 seed;
  u64 first_point;
  u64 blocks;
  /// Samples after this one are left out.
  u64 last_sample;
  u32 replicates;
  /// Whether other CPU threads add to the same words.
  u32 contended;
  /// The accumulators: the pooled words, then each replicate's.
  u64* words;
  u64 pooled_words;
  u64 replicate_words;
  /// Room for arrays too large for the stack.
  char* scratch;
  /// The host sets this word to end a kernel that is in a long loop.
  const u64* halt;
};

/// Where a sampler is asked for a coordinate.
struct Point {
  /// The point's number within its replicate.
  u64 index;
  /// The sample's number within the run: index * replicates + replicate.
  u64 sample;
  u32 replicate;
  u64 seed;
};

}  // namespace tombola
