// derivative() with step=, which takes finite differences on the same samples.
#include <cmath>

#include "tests/support.hpp"

namespace tombola::test {
namespace {

TEST(Steps, ServeEveryOutputWithAnErrorBar) {
  const Ran ran(
      "samples: 2^18\ndata: {a: 2}\ninputs:\n  z: normal()\n  y: normal()\n  n: poisson(a)\n  m: "
      "multinomial(4, [a, 4 - a]/4)\noutputs:\n"
      "  p: derivative(probability(z < a - 2), a, step=0.1)\n  q: derivative(quantile(a*z, "
      "normcdf(1)), a, step=0.5)\n"
      "  s: derivative(shortfall(a*z, 0.5), a, step=0.5)\n  n: derivative(var(n), a, step=0.5)\n"
      "  m: derivative(mean(m[0]), a, step=0.5)\n  w: derivative(mean(z, where=z > a - 2), a, "
      "step=0.1)\n"
      "  i: derivative(sensitivity(z + sqrt(a - 1)*y), a, step=0.5)[\"total\", \"z\"]\n"
      "  second: derivative(derivative(mean(exp(a*z/4)), a, step=0.1), a, step=0.1)\n");
  EXPECT_TRUE(ran.covers("p", 0.398278, 0.004));
  EXPECT_TRUE(ran.covers("q", 1, 0.005));
  EXPECT_TRUE(ran.covers("s", std::sqrt(2 / M_PI), 0.003));
  EXPECT_TRUE(ran.covers("n", 1, 0.01));
  EXPECT_TRUE(ran.covers("m", 1, 0.004));
  EXPECT_TRUE(ran.covers("w", 0.636425, 0.006));
  EXPECT_TRUE(ran.covers("i", 1 / 2.5 - 1 / 1.5, 0.003));
  EXPECT_TRUE(ran.covers("second", 1.25 * std::exp(0.125) / 16, 0.001));
}

TEST(Steps, WeighEachSidesCasesByItsOwnProbabilities) {
  const std::string yaml =
      "sampler: all\ndata: {p: 0.5, n: 3}\ninputs:\n  b: bernoulli(p, size=3)\n  k: integers(1, "
      "n)\noutputs:\n";
  const Ran ran(yaml + "  all: probability(all(b))\n  d: derivative(all, p, step=0.25)\n");
  EXPECT_NEAR(ran["all.value"], 0.125, 1e-15);
  EXPECT_NEAR(ran["d.value"], (27.0 - 1) / 64 / 0.5, 1e-14);
  EXPECT_EQ(ran["d.std_error"], 0);
  EXPECT_THAT(error_of(yaml + "  d: derivative(mean(k), n, step=1)\n"),
              HasSubstr("changes the cases of 'k'"));
}

}  // namespace
}  // namespace tombola::test
