#include <cmath>

#include "tests/support.hpp"

namespace tombola::test {
namespace {

TEST(Run, GivesTheSameBitsForAnyNumberOfThreads) {
  const std::string file = source("tests/every-output.yaml");
  EXPECT_EQ(Ran(file, {"samples=300_001"}, 1).digits(), Ran(file, {"samples=300_001"}, 5).digits());
}

TEST(Run, CompilesNothingAnewForASeedACountOrANumberInData) {
  const Ran first(example("asian"), {"samples=1024"});
  const Ran second(example("asian"), {"samples=2048", "seed=5", "K=110.5"});
  EXPECT_FALSE(second.outcome.compiled);
  EXPECT_LT(second["price.value"], first["price.value"]);
}

TEST(Run, StopsOnAnErrorOnlyOnceItCanBeTrusted) {
  const std::string yaml =
      "samples: 2^22\nstop:\n  error: 0.01\ninputs:\n  z: normal()\nmodel:\n  y: z\noutputs:\n  p: "
      "probability(y > 1)\n"
      "  fixed: mean([1, z])\n";
  EXPECT_EQ(Ran(yaml).outcome.stopped_by, "error");
  const Ran no_hits(yaml, {"y=z - 9"});
  EXPECT_EQ(no_hits.outcome.stopped_by, "samples");
  EXPECT_THAT(no_hits.outcome.warnings, ElementsAre(HasSubstr("'p'")));
  EXPECT_EQ(Ran(yaml, {"sampler=sobol", "y=z + 1"}).outcome.stopped_by, "samples")
      << "its replicates agree exactly";
}

TEST(Run, StopsOnAQuantileThatIsAnAtom) {
  const Ran ran(
      "samples: 2^22\nstop:\n  error: 0.01\ninputs:\n  k: integers(1, 3)\noutputs:\n  q: "
      "quantile(k, 0.5)\n");
  EXPECT_EQ(ran.outcome.stopped_by, "error");
  EXPECT_EQ(ran["q.value"], 2);
}

TEST(Run, SharesLongSamplesAndStoresLargeOnes) {
  const std::string yaml =
      "samples: 400\ndata:\n  x: 0..99_999\ninputs:\n  y: shuffle(x)\noutputs:\n  r: sd(corr(x, "
      "y))\n"
      "  kept: probability(sum(y^2) == sum(x^2))\n";
  for (const Overrides& overrides : {Overrides{}, {"y=bijection(len(x))"}}) {
    const Ran ran(yaml, overrides);
    EXPECT_TRUE(ran.covers("r", 1 / std::sqrt(99'999), 2e-4));
    EXPECT_EQ(ran["kept.hits"], 400);
  }
}

}  // namespace
}  // namespace tombola::test
