/*
tombola: 1
function: walk
summary: A fair random walk from 0 until it reaches one of two walls.
parameters:
  walls: {type: vector, about: the walls below and above}
results:
  steps: number
  ends: len(walls)
random: true
*/
#include <cstdint>

namespace tombola::plugins::walk {

inline void call(Random& random, Vector walls, double& steps, Items<double> ends) {
  std::int64_t x = 0;
  for (; walls[0] < static_cast<double>(x) && static_cast<double>(x) < walls[1]; ++steps)
    x += random.below(2) == 0 ? -1 : 1;
  ends[x < 0 ? 0 : 1] = 1;
}

}  // namespace tombola::plugins::walk
