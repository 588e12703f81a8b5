#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/support/text.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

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

/// Lanes unrank where their runs start and step from there, so replaying from every 32nd case
/// checks unranking against stepping. A second input on each side checks the carries.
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
  // Worked out in Python's whole numbers, from binomial coefficients.
  EXPECT_THAT(
      sampled("sampler: all\ninputs:\n  x: composition(100, 15)\n", (1UL << 53) + 1, 1)["x"],
      ElementsAre(0, 2, 1, 12, 8, 0, 5, 9, 26, 5, 15, 2, 0, 5, 10));
}

/// Calls `visit` with every way to share `total` among the items of `x` from `first` on.
template <class F> void for_each_sharing(Numbers& x, std::size_t first, int total, F visit) {
  for (int taken = first + 1 == x.size() ? total : 0; taken <= total; ++taken) {
    x[first] = taken;
    if (first + 1 == x.size()) visit();
    if (first + 1 < x.size()) for_each_sharing(x, first + 1, total - taken, visit);
  }
}

TEST(Enumeration, RenewsWhatItHoldsOfTheLeadingItems) {
  const Ran ran(
      "sampler: all\ndata:\n  c: 1..6\n  C: column(c)^2 + 3*c\ninputs:\n  s: signs(1)\n"
      "  x: composition(26, 6)\noutputs:\n  m: mean([x @ C @ x, c @ x, sum(lgamma(x + 1)), "
      "max(c*x), "
      "exp(-x[0]*x[1])*x[5], (x[0] > x[1])*x[4], s[0]*x[0]^2 + sum(x)])\n");
  std::vector<long double> sums(7);
  double cases = 0;
  Numbers x(6);
  for_each_sharing(x, 0, 26, [&] {
    double greatest = 0;
    for (int i = 0; i < 6; ++i) {
      for (int j = 0; j < 6; ++j) sums[0] += x[i] * ((i + 1) * (i + 1) + 3 * (j + 1)) * x[j];
      sums[1] += (i + 1) * x[i];
      sums[2] += std::log(std::tgamma(x[i] + 1));
      greatest = std::max(greatest, (i + 1) * x[i]);
    }
    sums[3] += greatest;
    sums[4] += std::exp(-x[0] * x[1]) * x[5];
    sums[5] += x[0] > x[1] ? x[4] : 0;
    sums[6] += 26;
    ++cases;
  });
  Numbers means;
  for (const long double sum : sums) means.push_back(static_cast<double>(sum / cases));
  EXPECT_THAT(ran.all("m.value"), Pointwise(DoubleNear(1e-10), means));
}

TEST(Enumeration, WeighsBothTailsAndTheirTies) {
  const Ran ran(
      "sampler: all\ninputs:\n  x: multinomial(120, [0.25, 0.25, 0.25, 0.25], observed=[36, 30, "
      "29, "
      "25])\noutputs:\n  upper: pvalue(sum(x^2))\n  lower: pvalue(sum(x^2), tail=lower)\n");
  constexpr double seen = 36 * 36 + 30 * 30 + 29 * 29 + 25 * 25;
  // Below, at and above what was seen.
  std::array<double, 3> counts{};
  std::array<double, 3> shares{};
  Numbers x(4);
  for_each_sharing(x, 0, 120, [&] {
    const double squares = std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
    const int side = squares == seen ? 1 : (squares < seen ? 0 : 2);
    double share = std::tgamma(121) * std::pow(0.25, 120);
    for (const double count : x) share /= std::tgamma(count + 1);
    ++counts[side];
    shares[side] += share;
  });
  EXPECT_NEAR(ran["upper.value"], shares[1] + shares[2], 1e-11);
  EXPECT_NEAR(ran["lower.value"], shares[0] + shares[1], 1e-11);
  EXPECT_THAT((Numbers{ran["upper.hits"], ran["lower.hits"], ran["upper.ties"]}),
              ElementsAre(counts[1] + counts[2], counts[0] + counts[1], counts[1]));
}

TEST(Enumeration, KeepsTheSlightestWeightsThatAnOutputDependsOn) {
  const std::string coins =
      "sampler: all\ninputs:\n  x: multinomial(1000, [0.5, 0.5], observed=[510, 490])\noutputs:\n"
      "  p: pvalue(x[0])\n";
  // Binomial tails, from whole numbers.
  constexpr double from_510 = 0.2739863729617385;
  constexpr double from_900 = 6.701717790006296e-162;
  EXPECT_NEAR(Ran(coins)["p.value"], from_510, 1e-11);
  const Ran far(coins, {"x=multinomial(1000, [0.5, 0.5], observed=[900, 100])"});
  EXPECT_NEAR(far["p.value"] / from_900, 1, 1e-10);
  for (const char* const output : {"probability(x[0] >= 900)", "pvalue(x[0], observed=900)"})
    EXPECT_NEAR(Ran(coins + "  far: " + output)["far.value"] / from_900, 1, 1e-10) << output;
  const Ran apart(coins + "  far: pvalue(x[0], where=x[0] >= 900 or x[0] <= 100)");
  EXPECT_NEAR(apart["far.value"], 0.5, 1e-10);
}

}  // namespace
}  // namespace tombola::test
