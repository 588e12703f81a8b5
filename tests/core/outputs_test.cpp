#include <cmath>
#include <numbers>

#include "core/kernel/words.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

using testing::Each;
using testing::IsNan;

TEST(ExactSum, LosesNothingAndNoticesInfinity) {
  std::array<u64, sum_words> sum{};
  for (const double x : {1e300, 5e-324, 3.5, -1e300, -5e-324, -4.0})
    add_exactly(sum.data(), x, false);
  EXPECT_EQ(exact_sum(sum.data()), -0.5);
  add_exactly(sum.data(), HUGE_VAL, false);
  EXPECT_TRUE(std::isnan(exact_sum(sum.data())));
}

TEST(Moments, KeepTheirDigitsAtAnOffsetAndAreExactForAConstant) {
  const Ran ran(
      "sampler: halton\ninputs:\n  a: uniform()\n  b: uniform()\noutputs:\n  v: var(1e9 + a + "
      "2*b)\n  flat: sd(192.53 + 0*a)\n"
      "  level: mean(192.53 + 0*a)\n  rare: var(where(a < 1e-4, 1e9 + b, 0), where=a < 1e-4)\n  r: "
      "corr(a, a + b)\n");
  EXPECT_NEAR(ran["v.value"], 5.0 / 12, 2e-4);
  EXPECT_EQ(ran["flat.value"], 0);
  EXPECT_EQ(ran["level.value"], 192.53);
  EXPECT_NEAR(ran["rare.value"], 1.0 / 12, 0.02);
  EXPECT_TRUE(ran.covers("r", std::sqrt(0.5), 1e-4));
}

TEST(Probability, HasAnUpperEndWithNoHitsAndNoErrorBarWithOneReplicate) {
  const std::string yaml =
      "inputs:\n  z: normal()\noutputs:\n  never: probability(z > 9)\n  half: probability(z > 0)\n";
  EXPECT_THAT(Ran(yaml).all("never.interval"),
              Pointwise(DoubleNear(1e-15), Numbers{0, 1 - std::pow(0.025, 0x1p-20)}));
  EXPECT_EQ(Ran(yaml, {"sampler=halton"})["half.std_error"], 4 / 0x1p21);
  EXPECT_THAT(Ran(yaml, {"sampler=halton", "replicates=1"})["half.std_error"], IsNan());
}

TEST(InvalidSamples, AreCountedAndLeftOutOfEachOutputThatTheyReach) {
  const Ran ran(
      "sampler: halton\nsamples: 1024\ninputs:\n  x: uniform()\nmodel:\n  y: sqrt(x - "
      "0.25)\noutputs:\n  m: mean(max(y, 0))\n"
      "  p: probability(y > 0.5)\n  h: histogram(y, bins=2, range=[0, 1])\n  fine: mean(y, where=x "
      "> 0.5)\n");
  EXPECT_THAT((Numbers{ran["m.invalid"], ran["p.invalid"], ran["h.invalid"]}), Each(256));
  EXPECT_THAT((Numbers{ran["m.used"], ran["p.hits"], ran["fine.used"], ran["fine.invalid"]}),
              ElementsAre(768, 512, 512, 0));
}

TEST(Histogram, JudgesValuesAgainstTheStoredEdges) {
  const Ran ran(
      "sampler: halton(scramble=false)\nsamples: 128\ninputs:\n  u: uniform()\nmodel:\n  k: "
      "128*u\noutputs:\n"
      "  a: histogram(k, bins=49, range=[0, 49])\n  last: histogram(1 - 2^-53 + 0*u, bins=2, "
      "range=[-1, 1])\n"
      "  uneven: histogram(k, edges=[1, 2, 10, 100])\n  heavy: histogram(u, bins=2, range=[0, 1], "
      "weight=where(u < 0.5, 1e20, 1))\n"
      "  plane: histogram(u, k % 2, bins=[2, 2], range=[[0, 0.5], [0, 2]])\n  automatic: "
      "histogram(1e9 + k/3)\n");
  EXPECT_THAT(ran.all("a.counts"), Each(1));
  EXPECT_THAT(ran.all("last.counts"), ElementsAre(0, 128));
  EXPECT_THAT(ran.all("uneven.counts"), ElementsAre(1, 8, 90));
  EXPECT_THAT((Numbers{ran["uneven.underflow"], ran["uneven.overflow"], ran["plane.outside"]}),
              ElementsAre(1, 28, 64));
  EXPECT_THAT(ran.all("heavy.counts"), ElementsAre(64e20, 64));
  EXPECT_THAT(ran.all("plane.counts"), Each(16));
  EXPECT_EQ(ran["automatic.underflow"] + ran["automatic.overflow"], 0);
}

TEST(Histogram, CountsExactlyInMoreBinsThanAThreadKeepsToItself) {
  const Ran ran(
      "sampler: halton(scramble=false)\nsamples: 2^24\ninputs:\n  u: uniform()\noutputs:\n  h: "
      "histogram(u, bins=2^23, range=[0, 1])\n");
  const Numbers counts = ran.all("h.counts");
  EXPECT_EQ(std::ranges::count(counts, 2), 1 << 23);
}

TEST(Quantile, IsWithinItsPromiseWhereverTheValuesAreCentred) {
  const Ran ran(
      "sampler: sobol\ninputs:\n  u: uniform()\noutputs:\n  far: quantile(1e9 + u, [0.001, 0.5, "
      "0.9])\n"
      "  heavy: quantile(u^-5, 0.99)\n  die: quantile(ceil(999*u), 0.5)\n  tail: shortfall(-log(1 "
      "- u), 0.9)\n"
      "  short: shortest_interval(-log(1 - u), 0.9)\n  atom: quantile(max(u - 0.8, 0), [0.5, "
      "0.9])\n");
  EXPECT_THAT(ran.all("far.value"),
              Pointwise(DoubleNear(5e-4), Numbers{1e9 + 0.001, 1e9 + 0.5, 1e9 + 0.9}));
  EXPECT_NEAR(ran["heavy.value"], 1e10, 1e7);
  EXPECT_EQ(ran["die.value"], 500);
  EXPECT_NEAR(ran["tail.value"], 1 + std::numbers::ln10, 1e-4);
  EXPECT_THAT(ran.all("short.value"), Pointwise(DoubleNear(3e-3), Numbers{0, std::numbers::ln10}));
  EXPECT_THAT(ran.all("atom.value"), ElementsAre(0, DoubleNear(0.1, 1e-4)));
}

TEST(Quantile, OnAnAtomIsThatValueAndNeverLiesOutsideTheSamples) {
  const Ran ran(
      "samples: 2^18\ninputs:\n  x: lognormal(13, 1)\n  k: poisson(20)\n  u: uniform()\noutputs:\n"
      "  cap: quantile(min(x, 1500000), 0.995)\n  worst: shortfall(min(x, 1500000), 0.995)\n"
      "  rare: quantile(min(x, 16e6 + 0.1), 0.99999)\n  floor: quantile(max(x, 300000.5), 0.05)\n"
      "  layer: quantile(min(u, 0.7) + max(u - 0.8, 0), 0.75)\n  steps: quantile(1000000.1*k, "
      "0.999)\n"
      "  ends: quantile(u, [0, 1])\n  least: min(u)\n  most: max(u)\n");
  EXPECT_THAT((Numbers{ran["cap.value"], ran["worst.value"], ran["rare.value"], ran["floor.value"],
                       ran["layer.value"], ran["steps.value"]}),
              ElementsAre(1500000, 1500000, 16e6 + 0.1, 300000.5, 0.7, 1000000.1 * 35));
  EXPECT_EQ(ran["cap.std_error"], 0);
  EXPECT_THAT(ran.all("ends.value"), ElementsAre(ran["least.value"], ran["most.value"]));
  // Both default with probability 0.0001, and only the second with 0.0099.
  EXPECT_THAT(Ran("sampler: all\ninputs:\n  d: bernoulli(0.01, size=2)\noutputs:\n  q: "
                  "quantile([1500000.5, "
                  "2300000.25] @ d, [0.995, 0.99995])\n")
                  .all("q.interval"),
              ElementsAre(2300000.25, 2300000.25, 3800000.75, 3800000.75));
}

TEST(Quantile, OfManyItemsKeepsItsAtomsAndItsEnds) {
  const Ran ran(
      "sampler: sobol\nsamples: 2^18\ninputs:\n  u: uniform(size=9)\n  k: poisson(20, size=9)\n"
      "outputs:\n  cap: quantile(min(-log(u), 9.1), 0.99999)\n  steps: quantile(0.1*k, 0.999)\n"
      "  layer: quantile(min(u, 0.7) + max(u - 0.8, 0), 0.75)\n  most: max(u)\n"
      "  top: quantile(u, 1)\n  far: quantile(1e9 + u, 0.9)\n");
  EXPECT_THAT(ran.all("cap.value"), testing::Each(9.1));
  EXPECT_THAT(ran.all("steps.value"), testing::Each(0.1 * 35));
  EXPECT_THAT(ran.all("layer.value"), testing::Each(0.7));
  EXPECT_EQ(ran.all("top.value"), ran.all("most.value"));
  EXPECT_THAT(ran.all("far.value"), testing::Each(DoubleNear(1e9 + 0.9, 5e-4)));
}

TEST(Quantile, OfManyItemsHasErrorBarsOfTheRightSize) {
  // Each item is a standard normal, made of enough coordinates that sampling outweighs binning.
  const Ran ran(
      "sampler: sobol\nsamples: 2^14\ninputs:\n  a: normal(size=100)\n  b: normal(size=100)\n"
      "  c: normal(size=100)\nmodel:\n  x: (a + b + c)/sqrt(3)\noutputs:\n"
      "  q: quantile(x, 0.975)\n  s: shortfall(x, 0.975)\n");
  for (const auto& [name, truth] : {std::pair("q", 1.959964), {"s", 2.337803}}) {
    const Numbers values = ran.all(name + std::string(".value"));
    const Numbers errors = ran.all(name + std::string(".std_error"));
    double squares = 0;
    for (std::size_t k = 0; k < values.size(); ++k)
      squares += std::pow((values[k] - truth) / errors[k], 2);
    EXPECT_NEAR(std::sqrt(squares / 100), 1, 0.3) << name;
  }
}

TEST(Sensitivity, NamesFactorsByTheirLabels) {
  const Ran ran(
      "samples: 64\ndata:\n  sizes: mean(matrix('../configs/data/returns.csv'))\ninputs:\n"
      "  x: normal(sizes)\noutputs:\n  s: sensitivity(sum(x))\n");
  EXPECT_EQ(ran.outcome.outputs[0]["inputs"].text(0), "x[bonds]");
}

TEST(PValue, TakesNoJumpForRounding) {
  // Only the first item matters, and it is 3, 2 or 1; or 0.3, 0.2 or 0.1.
  const Ran ran(
      "sampler: all\ninputs:\n  x: shuffle([3, 2, 1])\n  y: shuffle([0.3, 0.2, 0.1])\noutputs:\n"
      "  rest: pvalue(rank(x)[0] % 3, tail=lower)\n  count: pvalue(sum(each(t, 1, where(y[t] >= "
      "0.3, 1.5, 0.5))))\n"
      "  step: pvalue(cdf(poisson(2), x[0]/2*2))\n  angle: pvalue(atan2(y[0] - 0.3, -1))\n");
  for (const std::string name : {"rest", "count", "step", "angle"})
    EXPECT_NEAR(ran[name + ".value"], 1.0 / 3, 1e-15) << name;
}

TEST(PValue, CountsTiesThatAClampHidesInTheObservedData) {
  // Of the 20 splits, 8 have a gap of 0 and 6 have a gap below it, as the observed one does.
  const std::string yaml =
      "sampler: all\ndata:\n  y: [0.1, 0.1, 0.7, 0.7, 0.3, 0.3]\ninputs:\n  g: shuffle([1, 1, 0, "
      "0, 1, 0])\n"
      "model:\n  gap: sum(y*g) - sum(y*(1 - g))\noutputs:\n  a: pvalue(max(gap, 0), tail=lower)\n"
      "  b: pvalue(min(-gap, 0))\n  c: pvalue(gap*(gap > 0), tail=lower)\n"
      "  d: pvalue(sqrt(clip(gap, 0, 9)), tail=lower)\n  e: pvalue(max([gap, 0]), tail=lower)\n"
      "  tiny: pvalue(min(exp(-99*(gap - 0.05)^2), exp(-gap^2/99)), tail=lower)\n";
  const Ran ran(yaml);
  for (const std::string name : {"a", "b", "c", "d", "e"})
    EXPECT_EQ(ran[name + ".hits"], 14) << name;
  // A small value beside a large one that it does not come from keeps its fine distinctions.
  EXPECT_EQ(ran["tiny.hits"], 2);
}

TEST(PValue, CountsTiesWithMoreRoundingThanTheObservedCase) {
  // 1000.1 - 999.8 is 0.1 + 0.2, and two more of the six pairs are below it.
  const std::string yaml =
      "sampler: all\ndata:\n  y: [0.1, 0.2, 1000.1, -999.8]\ninputs:\n  g: shuffle([1, 1, 0, 0])\n"
      "outputs:\n  a: pvalue(y @ g, tail=lower)\n  b: pvalue(median(y[g == 1]), tail=lower)\n";
  for (const std::string data : {"y=[0.1, 0.2, 1000.1, -999.8]", "y=[1, 2, 1026.1, -1023.1]"}) {
    const Ran ran(yaml, {data});
    for (const std::string name : {"a", "b"}) {
      EXPECT_EQ(ran[name + ".hits"], 4) << data << name;
      EXPECT_EQ(ran[name + ".ties"], 2) << data << name;
    }
  }
}

TEST(PValue, LeavesOutEmptyGroupsAndWarnsOfAStatisticThatNeverVaried) {
  const Ran ran(
      "sampler: all\ndata:\n  y: [0.1, 0.2, 0.3, 0.7]\ninputs:\n  s: signs(4)\noutputs:\n"
      "  mean: pvalue(mean(y[s > 0]))\n  max: pvalue(max(y[s > 0]))\n  floored: pvalue(max(max(y[s "
      "> 0]), 0))\n"
      "  flat: pvalue(sum(abs(s*y)))\n");
  EXPECT_THAT((Numbers{ran["mean.invalid"], ran["max.invalid"], ran["floored.invalid"]}),
              ElementsAre(1, 1, 0));
  EXPECT_NEAR(ran["mean.value"], 8.0 / 15, 1e-15);
  EXPECT_THAT(ran.warnings("flat"), HasSubstr("never varied"));
  EXPECT_EQ(ran.warnings("mean"), "");
}

TEST(Enumeration, WeighsCasesAndSplitsAtoms) {
  const Ran ran(
      "sampler: all\ninputs:\n  bad: bernoulli(0.02, size=2)\n  k: binomial(200, 0.1)\noutputs:\n"
      "  risk: quantile(100*sum(bad), 0.999)\n  beyond: shortfall(100*sum(bad), 0.999)\n  tiny: "
      "pvalue(k, observed=200)\n"
      "  v: var(k)\n  h: histogram(bad[0], bins=2, range=[0, 2])\n  best: top(k + bad[0], 3, "
      "show=[k])\n  first: keep(k, limit=2, where=k > 4)\n");
  EXPECT_EQ(ran["risk.value"], 100);
  EXPECT_NEAR(ran["beyond.value"], 140, 1e-9);
  EXPECT_NEAR(ran["tiny.value"], 1e-200, 1e-211);
  EXPECT_NEAR(ran["v.value"], 18, 1e-11);
  EXPECT_THAT(ran.all("h.counts"), Pointwise(DoubleNear(1e-13), Numbers{0.98, 0.02}));
  EXPECT_THAT(ran.all("best.sample"), ElementsAre(602, 803, 200));
  EXPECT_THAT(ran.all("best.show/k"), Each(200));
  EXPECT_THAT(ran.all("first.values"), ElementsAre(5, 6));
}

TEST(Enumeration, ShowsNoEstimateUntilItIsComplete) {
  const Ran ran(example("three-groups"), {"sampler=all", "stop.time=0.05s"});
  EXPECT_THAT(ran["p.value"], IsNan());
  EXPECT_GT(ran["p.used"], 0);
  EXPECT_THAT(ran.digits(), HasSubstr("\"partial\": true"));
}

TEST(PValue, CountsTiesThatRoundingPartsWhateverTheOffset) {
  const std::string yaml =
      "sampler: all\ndata:\n  y: [0.1, 0.2, 0.3, 0.3, 0.2, 0.1]\ninputs:\n  g: shuffle([1, 1, 1, "
      "0, 0, 0])\n"
      "model:\n  gap: mean(y[g == 1]) - mean(y[g == 0])\noutputs:\n  upper: pvalue(gap)\n  lower: "
      "pvalue(gap, tail=lower)\n"
      "  both: pvalue(gap, tail=both)\n  t: pvalue(gap/sqrt(var(y[g == 1]) + var(y[g == 0])))\n";
  EXPECT_EQ(Ran(yaml)["upper.hits"], 14);
  for (const std::string scale : {"", "1e9 + ", "1e-12*"}) {
    const Ran ran(yaml, {"y=" + scale + "[0.1, 0.2, 0.7, 0.3, 0, 0.4]"});
    EXPECT_THAT(
        (Numbers{ran["upper.hits"], ran["upper.ties"], ran["lower.hits"], ran["both.value"]}),
        ElementsAre(8, 2, 14, 0.8))
        << scale;
  }
  // Groups so far apart that their variances cancel in any sum of squares.
  const Ran apart(yaml, {"y=[1, 1, 1, 0, 0, 0] + 1e-4*[1, 2, 3, 1, 2, 3]"});
  EXPECT_EQ(apart["t.hits"], 1);
  EXPECT_NEAR(apart["t.observed"], 1e4 / std::numbers::sqrt2, 1e-6);
}

TEST(PValue, TakesNoShortcutThatAJumpOrADomainWouldMagnify) {
  const Ran ran(
      "sampler: all\ndata:\n  y: [0, 0, 0, 0.1, 0.7, 0.3]\ninputs:\n  g: shuffle([1, 1, 1, 0, 0, "
      "0])\n  k: integers(0, 49)\noutputs:\n"
      "  zero: pvalue(1*(mean(y[g == 1]) == 0))\n  root: pvalue(sqrt(sum(y[g == 1])), "
      "tail=lower)\n  whole: pvalue(floor(k/49), observed=1)\n");
  EXPECT_THAT((Numbers{ran["zero.hits"], ran["root.hits"], ran["root.invalid"], ran["whole.hits"]}),
              ElementsAre(50, 50, 0, 20));
}

TEST(PValue, KeepsAnExactQuotientThatIsSubtractedUnderARoot) {
  // 49*(1/49) is just below 1.
  const Ran ran(
      "sampler: all\ninputs:\n  k: integers(49, 50)\noutputs:\n  p: pvalue(sqrt(k/49 - 1), "
      "observed=0)\n");
  EXPECT_THAT((Numbers{ran["p.hits"], ran["p.invalid"]}), ElementsAre(2, 0));
}

TEST(PValue, AdjustsAsWestfallAndYoungDo) {
  // Of the 6 splits, the first item sums to 7, 6, 5, 5, 4, 3, and the second to 4, 6, 2, 6, 2, 4.
  const Ran ran(
      "sampler: all\ndata:\n  X: [[4, 2, 0/0], [3, 2, 0], [2, 4, 0], [1, 0, 0]]\ninputs:\n  g: "
      "shuffle([true, true, false, false])\n"
      "outputs:\n  single: pvalue(sum(X[g]), adjust=maxT)\n  stepped: pvalue(sum(X[g]), "
      "adjust=stepdown)\n");
  EXPECT_THAT(ran.all("single.value"), ElementsAre(1.0 / 6, 1, IsNan()));
  EXPECT_THAT(ran.all("stepped.value"), ElementsAre(1.0 / 6, 4.0 / 6, IsNan()));
  EXPECT_THAT(ran.all("stepped.invalid"), Each(0));
}

TEST(PValue, IsNeverZeroWhenSampled) {
  const Ran ran(
      "samples: 999\ndata:\n  y: 0..39\ninputs:\n  g: shuffle(y >= 20)\noutputs:\n  p: "
      "pvalue(mean(y[g]) - mean(y[not g]))\n");
  EXPECT_THAT((Numbers{ran["p.hits"], ran["p.value"], ran["p.observed"]}),
              ElementsAre(0, 0.001, 20));
}

}  // namespace
}  // namespace tombola::test
