/*
tombola: 1
sampler: philox
summary: Pseudo-random points.
manual: |
  Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011). A sample's coordinates come from the words
  that cuRAND gives for the same seed with subsequence = sample number, two words each.
points: random
has: [prepare]
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::philox {

struct State {};

inline double coordinate(const State& /*state*/, Point point, int dimension) {
  return random_coordinate(point.seed, point.sample, dimension);
}

class Walker {
 public:
  TOMBOLA_INLINE Walker(const State& /*state*/, const Block& block) : seed_(block.seed) {}
  TOMBOLA_INLINE RandomCoordinates next(const Visit& visit) const {
    return {seed_, coordinate_stream, visit.sample()};
  }

 private:
  u64 seed_;
};

#if defined(TOMBOLA_HOST)
inline State prepare(Setup& setup) {
  setup.fast = {.type = "Walker", .paired = true};
  return {};
}
#endif

}  // namespace tombola::plugins::philox
