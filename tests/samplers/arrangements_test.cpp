#include <cmath>

#include "tests/support.hpp"

namespace tombola::test {
namespace {

// Four tests of a permutation p of 0..n-1.

Ran with(const std::string& input, int n, const std::string& samples, const std::string& output) {
  return Ran(
      fmt::format("plugins: [plugins/flawed.hpp]\nsamples: {}\ndata:\n  n: {}\n  i: "
                  "0..n-1\ninputs:\n  p: {}\nmodel:\n"
                  "  inversions: sum(sum(column(p) > p and column(i) < i))\noutputs:\n  o: {}\n",
                  samples, n, input, output));
}

testing::AssertionResult has_even_orders(const std::string& input) {
  return is_uniform(
      with(input, 5, "3e7", "histogram(sum(p*5^i), bins=3125, range=[0, 3125])").all("o.counts"),
      120);
}

testing::AssertionResult has_even_parity(const std::string& input, int n) {
  return with(input, n, "20000", "probability(inversions % 2 == 1)").covers("o", 0.5, 0.004);
}

testing::AssertionResult has_even_pairs(const std::string& input, int n) {
  return is_uniform(
      with(input, n, "4e6", "histogram(p[0], p[1], bins=n, range=[0, n])").all("o.counts"),
      n * (n - 1));
}

/// The mean Mallows kernel against the identity, which is a product (Mitchell et al. 2022).
testing::AssertionResult has_the_mallows_mean(const std::string& input, int n) {
  const double rate = 10.0 / (n * (n - 1));
  double expected = 1;
  for (int j = 1; j <= n; ++j) expected *= std::expm1(-rate * j) / (j * std::expm1(-rate));
  return with(input, n, "2e5", "mean(exp(-10*inversions/(n*(n - 1))))").covers("o", expected, 1e-4);
}

TEST(Arrangements, SumTheDataOfTheItemsThatHaveSomeLabels) {
  const std::string yaml = R"(
data:
  n: 1
  y: (1..n)^3
  M: column([1, -2])*y + 1
inputs:
  g: shuffle((1..n) % 3)
  s: signs(n)
model:
  sums: "[(g == 1) @ y, y @ (g != 0), (M @ (g != 1))[1], (s > 0) @ y]"
)";
  for (const int n : {7, 32, 38, 100, 170}) {
    auto values = sampled(yaml, 5, 40, {fmt::format("n={}", n)});
    Numbers sums(std::size_t{4} * 40);
    for (int k = 0; k < 40 * n; ++k) {
      const double y = std::pow(k % n + 1, 3);
      const double label = values["g"][k];
      double* const own = &sums[i64{4} * (k / n)];
      own[0] += label == 1 ? y : 0;
      own[1] += label != 0 ? y : 0;
      own[2] += label != 1 ? 1 - 2 * y : 0;
      own[3] += values["s"][k] > 0 ? y : 0;
    }
    EXPECT_EQ(values["sums"], sums) << n;
  }
}

class Permutation : public testing::TestWithParam<const char*> {};

TEST_P(Permutation, IsUniform) {
  EXPECT_TRUE(has_even_orders(GetParam()));
  EXPECT_TRUE(has_even_parity(GetParam(), 16));
  EXPECT_TRUE(has_even_parity(GetParam(), 256));
  EXPECT_TRUE(has_even_pairs(GetParam(), 17));
  EXPECT_TRUE(has_even_pairs(GetParam(), 64));
  EXPECT_TRUE(has_the_mallows_mean(GetParam(), 64));
}

INSTANTIATE_TEST_SUITE_P(BuiltIn, Permutation,
                         testing::Values("shuffle(i)", "shuffle(i, within=0*i)", "bijection(n)"));

TEST(UniformityTests, RejectFlawedShuffles) {
  EXPECT_FALSE(has_even_pairs("flawed(n, butterfly)", 16));
  EXPECT_FALSE(has_the_mallows_mean("flawed(n, butterfly)", 64));
  EXPECT_FALSE(has_even_orders("flawed(n, short_keys)"));
  EXPECT_FALSE(has_the_mallows_mean("flawed(n, short_keys)", 64));
  EXPECT_FALSE(has_even_parity("flawed(n, feistel)", 16));
  EXPECT_FALSE(has_even_orders("flawed(n, feistel)"));
}

TEST(Arrangements, DrawEachOfTheirValuesEquallyOften) {
  for (const auto& [input, cells] : {std::pair("shuffle([0, 0, 1, 1, 2, 2])", 90),
                                     {"shuffle(0..5, within=[1, 2, 1, 2, 1, 3])", 12},
                                     {"shuffle(0..5, size=2)", 30},
                                     {"signs(6)", 64},
                                     {"resample([0, 1, 2], size=5)", 243},
                                     {"integers(0, 4, size=3)", 125},
                                     {"composition(6, 3, min=[1, 0, 0], max=[6, 2, 4])", 14},
                                     {"bijection(6, method=affine)", 12}}) {
    const Ran ran =
        with(input, 1, "3e6", "histogram(sum((p + 1)*8^(0..len(p)-1)), bins=8^6, range=[0, 8^6])");
    EXPECT_TRUE(is_uniform(ran.all("o.counts"), cells)) << input;
  }
}

TEST(Arrangements, AreUniformBeyondWhatCanBeListed) {
  const Ran ran(
      "samples: 2^16\ninputs:\n  p: bijection(2^53)\n  q: bijection(2^40 + 1)\n  c: "
      "composition(1000, 50)\n  g: shuffle((0..99) < 50)\n"
      "  m: multinomial(1000, [0.2, 0, 0.8])\noutputs:\n  p: mean(p[2^53 - 1]/2^53)\n  near: "
      "mean(abs(q[7] - q[8])/2^40)\n"
      "  c: probability(c[49] == 0)\n  g: probability(g[31] and g[99])\n  m: var(m[2])\n");
  EXPECT_TRUE(ran.covers("p", 0.5, 0.002));
  EXPECT_TRUE(ran.covers("near", 1.0 / 3, 0.002));
  EXPECT_TRUE(ran.covers("c", 49.0 / 1049, 0.001));
  EXPECT_TRUE(ran.covers("g", 49.0 / 198, 0.002));
  EXPECT_TRUE(ran.covers("m", 160, 1));
}

TEST(Bijection, TheAffineOneIsExactForLargeSizes) {
  // (2^52 + 1) * (2^52 + 2) + 5 modulo 2^53 - 1, where 2^53 is 1.
  const Numbers x = sampled(
      "inputs:\n  p: bijection(2^53 - 1, method=affine, a=2^52 + 1, b=5)\nmodel:\n  x: p[2^52 + "
      "2]\n",
      0, 1)["x"];
  EXPECT_EQ(x[0],
            static_cast<u64>((static_cast<__uint128_t>((1UL << 52) + 1) * ((1UL << 52) + 2) + 5) %
                             ((1UL << 53) - 1)));
}

}  // namespace
}  // namespace tombola::test
