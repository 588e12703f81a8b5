/*
tombola: 1
sampler: stairs
summary: The middles of equal steps, over and over, from a table that `prepare` makes.
parameters:
  steps: {default: 8, about: how many steps}
points: fixed
has: [prepare]
*/
#include <cmath>

namespace tombola::plugins::stairs {

struct State {
  const double* middles;
  u32 steps;
};

#if defined(TOMBOLA_HOST)
inline State prepare(Setup& setup) {
  std::vector<double> middles(setup.whole("steps", 1, 1 << 20));
  const auto steps = static_cast<u32>(middles.size());
  for (u32 k = 0; k < steps; ++k) middles[k] = (k + 0.5) / steps;
  return {setup.table(middles), steps};
}
#endif

inline double coordinate(const State& state, Point point, int /*dimension*/) {
  return state.middles[point.index % state.steps];
}

}  // namespace tombola::plugins::stairs
