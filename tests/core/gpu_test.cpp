#include "tests/support.hpp"

namespace tombola::test {
namespace {

TEST(Gpu, DrawsTheSameCoordinatesAndArrangementsAsTheCpu) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const std::string yaml =
      "inputs:\n  u: uniform(size=20)\n  a: shuffle(0..1023)\n  b: shuffle((0..99) % 3)\n  c: "
      "shuffle(0..20, within=(0..20) % 4)\n"
      "  d: bijection(1000)\n  e: bijection(7)\n  f: signs(40)\n  g: resample(0..49)\n  h: "
      "composition(20, 5)\n";
  for (const std::string sampler : {"philox", "halton", "sobol", "latin"}) {
    EXPECT_TRUE(sampled(yaml, 123'456, 3000, {"sampler=" + sampler}, "gpu") ==
                sampled(yaml, 123'456, 3000, {"sampler=" + sampler}, "cpu"))
        << sampler;
  }
  const std::string wide = "sampler: halton\ninputs:\n  u: uniform(size=700)\n";
  EXPECT_TRUE(sampled(wide, 1UL << 40, 1000, {}, "gpu") ==
              sampled(wide, 1UL << 40, 1000, {}, "cpu"));
}

TEST(Gpu, RunsCurandsGenerators) {
  if (device() != "gpu") GTEST_SKIP() << "the tests are not running on a GPU";
  for (const std::string generator : {"xorwow", "mrg32k3a"}) {
    EXPECT_TRUE(
        Ran(example("borehole"), {"samples=2^18", "sampler=curand(generator=" + generator + ")"})
            .covers("average", 77.651316, 0.1));
  }
}

}  // namespace
}  // namespace tombola::test
