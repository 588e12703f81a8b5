#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "core/support/text.hpp"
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

// Enumeration against brute force.

/// Each case with its probability, in ascending order.
using Cases = std::map<Numbers, double>;

std::string listed(const Numbers& items) {
  std::vector<std::string> texts;
  for (const double x : items) texts.push_back(number_text(x));
  return "[" + joined(texts) + "]";
}

/// Every vector within the bounds, weighted by `weight`.
Cases within(const Numbers& low, const Numbers& high,
             const std::function<double(const Numbers&)>& weight) {
  Cases cases;
  Numbers x = low;
  for (int k = 0; k >= 0;) {
    if (weight(x) > 0) cases[x] = weight(x);
    for (k = static_cast<int>(x.size()) - 1; k >= 0 && ++x[k] > high[k]; --k) x[k] = low[k];
  }
  return cases;
}

/// Lanes unrank where their runs start and step from there, so starting one case later swaps which
/// cases come from which. A second input on each side checks the carries.
void expect_cases(const std::string& input, const Cases& cases) {
  const std::string yaml = "sampler: all\ninputs:\n  before: signs(1)\n  x: " + input +
                           "\n  after: integers(0, 2)\nmodel:\n  p: exp(logprob(x))\n";
  double total = 0;
  for (const auto& entry : cases) total += entry.second;
  Numbers items;
  Numbers probabilities;
  for (int before = 0; before < 2; ++before) {
    for (const auto& [x, weight] : cases) {
      for (int after = 0; after < 3; ++after) items.insert(items.end(), x.begin(), x.end());
      probabilities.insert(probabilities.end(), 3, weight / total);
    }
  }
  auto found = sampled(yaml, 0, 6 * cases.size());
  EXPECT_EQ(found["x"], items) << input;
  EXPECT_THAT(found["p"], Pointwise(DoubleNear(1e-13), probabilities)) << input;
  EXPECT_THAT(error_of(yaml, {"before=signs(63)"}),
              HasSubstr(fmt::format("{:.3g} cases", 0x1p63 * 3 * cases.size())))
      << input;
  const auto width = static_cast<i64>(cases.begin()->first.size());
  for (u64 start = 32; start < std::min<u64>(6 * cases.size(), 400); start += 32) {
    EXPECT_EQ(sampled(yaml, start, 1)["x"],
              Numbers(items.begin() + start * width, items.begin() + (start + 1) * width))
        << input;
  }
}

class Enumerated : public testing::TestWithParam<int> {
 protected:
  Numbers random_items(int count, int least, int most) {
    Numbers items(count);
    for (double& x : items) x = least + static_cast<int>(random_() % (most - least + 1));
    return items;
  }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

TEST_P(Enumerated, ShufflesMatchBruteForce) {
  const int n = 6 + GetParam() % 3;
  const Numbers items = random_items(n, 1, 2 + GetParam() % 4);
  const bool blocked = GetParam() % 2 == 1;
  const Numbers blocks = random_items(n, 0, blocked ? 1 : 0);
  for (const int size : {n, 3}) {
    Cases cases;
    std::vector<int> order(n);
    std::iota(order.begin(), order.end(), 0);
    do {
      Numbers dealt;
      for (int i = 0; i < n && blocks[order[i]] == blocks[i]; ++i) dealt.push_back(items[order[i]]);
      if (std::ssize(dealt) == n) ++cases[{dealt.begin(), dealt.begin() + size}];
    } while (std::ranges::next_permutation(order).found);
    expect_cases(fmt::format("shuffle({}, size={}{})", listed(items), size,
                             blocked ? ", within=" + listed(blocks) : ""),
                 cases);
  }
}

TEST_P(Enumerated, CompositionsWithBoundsMatchBruteForce) {
  const int parts = 1 + GetParam();
  const Numbers low = random_items(parts, GetParam() == 2 ? -1 : 0, 1);
  const Numbers high = random_items(parts, 3, 5);
  const double total = 2 * parts;
  expect_cases(
      fmt::format("composition({}, {}, min={}, max={})", total, parts, listed(low), listed(high)),
      within(low, high, [&](const Numbers& x) {
        return std::accumulate(x.begin(), x.end(), 0.0) == total ? 1 : 0;
      }));
}

INSTANTIATE_TEST_SUITE_P(Seeded, Enumerated, testing::Range(0, 5));

TEST(Enumeration, OfTheOtherInputsMatchesBruteForce) {
  const auto equally = [](const Numbers&) { return 1; };
  const auto of_multinomial = [](const Numbers& x) {
    const double ways = 1 / (std::tgamma(x[0] + 1) * std::tgamma(x[2] + 1) * std::tgamma(x[3] + 1));
    return x[0] + x[2] + x[3] == 5
               ? ways * std::pow(0.2, x[0]) * std::pow(0.3, x[2]) * std::pow(0.5, x[3])
               : 0;
  };
  expect_cases("multinomial(5, [0.2, 0, 0.3, 0.5])",
               within({0, 0, 0, 0}, {5, 0, 5, 5}, of_multinomial));
  expect_cases("composition(6, 4)", within({0, 0, 0, 0}, {6, 6, 6, 6}, [](const Numbers& x) {
                 return x[0] + x[1] + x[2] + x[3] == 6 ? 1 : 0;
               }));
  expect_cases("integers([-1, 2], [1, 6])", within({-1, 2}, {1, 6}, equally));
  expect_cases("signs(4)", within(Numbers(4, -1), Numbers(4, 1), [](const Numbers& x) {
                 return std::fabs(x[0] * x[1] * x[2] * x[3]);
               }));
  expect_cases("bernoulli(0.25, size=2)", {{{0, 0}, 9}, {{0, 1}, 3}, {{1, 0}, 3}, {{1, 1}, 1}});
  expect_cases("binomial(3, 0.25)", {{{0}, 27}, {{1}, 27}, {{2}, 9}, {{3}, 1}});
  expect_cases("choice([7, 2, 7, 4], weights=[1, 2, 3, 5])", {{{2}, 2}, {{4}, 5}, {{7}, 4}});
}

TEST(Enumeration, CountsPokerHandsAndRanksBeyond2To53) {
  const Ran ran(
      "sampler: all\ninputs:\n  hand: shuffle((0..51) < 5)\nmodel:\n  held: sum(column(hand) and "
      "column((0..51) % 13) == (0..12))\n"
      "outputs:\n  full_house: probability(any(held == 3) and any(held == 2))\n");
  EXPECT_THAT((Numbers{ran["full_house.used"], ran["full_house.hits"]}),
              ElementsAre(2598960, 3744));
  EXPECT_THAT(
      sampled("sampler: all\ninputs:\n  x: composition(100, 15)\n", (1UL << 53) + 1, 1)["x"],
      ElementsAre(0, 2, 1, 12, 8, 0, 5, 9, 26, 5, 15, 2, 0, 5, 10));
}

}  // namespace
}  // namespace tombola::test
