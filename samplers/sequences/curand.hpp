/*
tombola: 1
sampler: curand
summary: cuRAND's own generators, to cross-check a result. GPU only.
manual: |
  Each sample has the subsequence of its own number, and takes its coordinates from
  curand_uniform_double. Seeking to a subsequence is slow, so this is for checking and not for
  speed. It needs the CUDA toolkit's headers, and gives up to 4,096 dimensions.
parameters:
  generator: {choices: [xorwow, mrg32k3a], about: which generator}
points: random
traits: [gpu_only]
has: [prepare]
examples:
  - curand
  - curand(generator=mrg32k3a)
*/
#pragma once

#include "tombola/plugin.hpp"

#if defined(__CUDACC__)
#include <curand_kernel.h>
#endif

namespace tombola::plugins::curand {

struct State {};

#if defined(__CUDACC__)
template <class Generator, int Dimensions> class Walker {
 public:
  __device__ Walker(const State& /*state*/, const Block& block) : seed_(block.seed) {}

  __device__ StoredCoordinates<Dimensions> next(const Visit& visit) const {
    Generator generator;
    curand_init(seed_, visit.sample(), 0, &generator);
    StoredCoordinates<Dimensions> point;
    for (double& u : point.values) u = lesser(curand_uniform_double(&generator), largest_below_one);
    return point;
  }

 private:
  u64 seed_;
};
#endif

#if defined(TOMBOLA_HOST)
inline State prepare(Setup& setup) {
  if (setup.dimensions > 4096) setup.fail("", "the limit is 4,096 dimensions");
  const std::string generator =
      setup.word("generator") == "xorwow" ? "curandStateXORWOW_t" : "curandStateMRG32k3a_t";
  setup.fast.type = "Walker<" + generator + ", " + std::to_string(setup.dimensions) + ">";
  return {};
}
#endif

}  // namespace tombola::plugins::curand
