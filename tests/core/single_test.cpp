// Normal draws and recurrences in single precision.
#include <boost/math/distributions/normal.hpp>

#include "tests/support.hpp"

namespace tombola::test {
namespace {

TEST(SinglePrecision, NormalDrawsHaveTheirTailsInVectorsAndInLoops) {
  const Ran ran(R"(
precision: single
samples: 2^17
data:
  cuts: [-4.5, -3.6, -3.4, -1, 0, 0.1, 2, 4.2]
inputs:
  z: normal(size=101)
model:
  walk:
    start: {below: 0*cuts, x: 0}
    steps: 101
    repeat:
      below: below + (normal() < cuts)
      x: x + normal(0, 2)
outputs:
  vector: mean(mean(column(z) < cuts))
  loop: mean(walk.below/101)
  spread: var(walk.x + sum(z))
  grown: mean(mean(exp(z)))
)");
  const Numbers cuts{-4.5, -3.6, -3.4, -1, 0, 0.1, 2, 4.2};
  for (const std::string output : {"vector", "loop"}) {
    for (std::size_t k = 0; k < cuts.size(); ++k) {
      const double p = cdf(boost::math::normal(), cuts[k]);
      EXPECT_NEAR(ran.all(output + ".value")[k], p, 5 * std::sqrt(p * (1 - p) / (101 << 17)))
          << output << cuts[k];
    }
  }
  EXPECT_TRUE(ran.covers("spread", 505, 2.5));
  EXPECT_TRUE(ran.covers("grown", std::exp(0.5), 1e-3));
}

TEST(SinglePrecision, ExpIsAccurateAndCountsStayExact) {
  const auto values = sampled(R"(
precision: single
inputs:
  x: uniform(-100, 88)
model:
  y: exp(x)
  count:
    start: {n: 2^30, sum: 0}
    steps: 3
    repeat: {n: n + 1, sum: sum + x}
  n: count.n
)",
                              0, 2000);
  for (std::size_t k = 0; k < 2000; ++k) {
    const double truth = std::exp(values.at("x")[k]);
    ASSERT_NEAR(values.at("y")[k], truth, 3e-7 * truth + 2e-45);
  }
  EXPECT_EQ(values.at("n")[0], 0x1p30 + 3);
}

}  // namespace
}  // namespace tombola::test
