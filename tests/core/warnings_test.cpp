// Estimates that cannot be relied on say so, and ordinary ones do not.
#include <cmath>
#include <numbers>

#include "core/support/text.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

using testing::IsNan;

class WarningCoverage : public testing::TestWithParam<const char*> {};

TEST_P(WarningCoverage, HardEstimatesHoldTheTruthOrWarnAndOrdinaryOnesSeldomWarn) {
  const auto lognormal_sd = [](double s) { return std::sqrt(std::expm1(s * s) * std::exp(s * s)); };
  // Pareto(a) is u^(-1/a), with mean a/(a - 1) and shortfall (1 - p)^(-1/a) times that.
  const std::map<std::string, double> hard{
      {"mean(u^(-1/1.1))", 11},
      {"mean(u^(-1/1.5))", 3},
      {"mean(u^(-1/2))", 2},
      {"mean(1/u)", HUGE_VAL},
      {"mean(exp(3*z))", std::exp(4.5)},
      {"mean(z*(z > 3.2))", std::exp(-5.12) / std::sqrt(2 * M_PI)},
      {"sd(exp(2*z))", lognormal_sd(2)},
      {"sd(exp(z))", lognormal_sd(1)},
      {"sd(u^(-1/3))", std::sqrt(0.75)},
      {"sd(t)", std::sqrt(3)},
      {"shortfall(u^(-1/1.5), 0.95)", 3 * std::pow(20, 1 / 1.5)},
      {"shortfall(-log(u), 0.999)", 1 + std::log(1000)}};
  const std::vector<std::string> ordinary{"mean(x)", "sd(x)", "quantile(x, 0.99)",
                                          "shortfall(x, 0.975)", "corr(x, x + 5*u)"};
  std::string yaml = fmt::format(
      "sampler: {}\nsamples: 4096\ninputs:\n  u: uniform()\n  z: normal()\n  w: normal()\n  t: "
      "student_t(3)\nmodel:\n"
      "  x: \"[z, -log(normcdf(w)), exp(z/2), max(100*exp(0.03 + 0.2*z) - 100, 0)]\"\noutputs:\n",
      GetParam());
  int count = 0;
  for (const auto& entry : hard) yaml += fmt::format("  h{}: {}\n", count++, entry.first);
  for (std::size_t k = 0; k < ordinary.size(); ++k)
    yaml += fmt::format("  o{}: {}\n", k, ordinary[k]);

  std::vector<int> honest(hard.size());
  std::vector<std::array<int, 4>> warned(ordinary.size());
  for (int seed = 0; seed < 200; ++seed) {
    const Ran ran(yaml, {fmt::format("seed={}", seed)}, 1);
    std::size_t k = 0;
    for (const auto& [formula, truth] : hard) {
      const Estimate& found = ran.outcome.outputs[k].estimates[0];
      const bool warns = !ran.outcome.outputs[k].warnings.empty();
      honest[k++] += warns || (found.low <= truth && truth <= found.high) ? 1 : 0;
    }
    for (std::array<int, 4>& counts : warned) {
      const std::vector<Estimate>& found = ran.outcome.outputs[k++].estimates;
      for (std::size_t i = 0; i < counts.size(); ++i)
        counts[i] += found[i].doubt != Doubt::none ? 1 : 0;
    }
  }
  count = 0;
  for (const auto& entry : hard) {
    fmt::print("{}: {}%\n", entry.first, honest[count] / 2.0);
    EXPECT_GE(honest[count++], 180) << entry.first;
  }
  for (std::size_t k = 0; k < ordinary.size(); ++k) {
    fmt::print("{}: warned in at most {}%\n", ordinary[k], std::ranges::max(warned[k]) / 2.0);
    EXPECT_THAT(warned[k], testing::Each(testing::Le(4))) << ordinary[k];
  }
}

INSTANTIATE_TEST_SUITE_P(Samplers, WarningCoverage, testing::Values("philox", "sobol"),
                         [](const auto& info) { return std::string(info.param); });

TEST(Warnings, NameEachEstimateThatRestsOnTooFewSamples) {
  const Ran ran(
      "samples: 2^16\ninputs:\n  a: normal()\n  b: normal()\noutputs:\n  none: mean(exp(-a)*(a > "
      "7))\n"
      "  fixed: mean([2, a])\n  some: mean(a > [0, 6])\n  empty: sd(a, where=a > 9)\n"
      "  far: quantile(a, [0.5, 0.999999])\n  tail: shortfall(a, 0.9999999)\n  s: sensitivity(a + "
      "b > 5)\n"
      "  fine: sensitivity(a*b)\n");
  EXPECT_THAT(ran.warnings("none"), HasSubstr("every sample gave the same value"));
  EXPECT_THAT(ran.all("none.interval"), testing::Each(IsNan()));
  EXPECT_EQ(ran.warnings("fixed") + ran.warnings("fine"), "");
  EXPECT_EQ(ran["fixed.interval"], 2);
  EXPECT_THAT(ran.warnings("some"),
              testing::StartsWith("for item 1: the condition held, or failed, in under 10"));
  EXPECT_THAT(ran.warnings("empty"), HasSubstr("no sample was used"));
  EXPECT_THAT(ran.warnings("far"), testing::StartsWith("for p = 0.999999: too few samples"));
  EXPECT_THAT(ran.warnings("tail"), HasSubstr("take more samples"));
  EXPECT_THAT(ran.warnings("s"), testing::StartsWith("for a; b: a few extreme samples"));
}

TEST(Warnings, SayWhenBinsKeepAQuantileFromItsErrorTarget) {
  const Ran ran(
      "sampler: sobol\nstop:\n  error: 1e-9\ninputs:\n  z: normal()\noutputs:\n  q: quantile(z, "
      "0.9)\n");
  EXPECT_THAT(ran.warnings("q"), HasSubstr("finer than the bins"));
  EXPECT_TRUE(ran.covers("q", 1.2815515655446004, 1e-3));
}

TEST(Warnings, NameWhatIsEasilyMisread) {
  const auto warnings_for = [](const std::string& output) {
    const std::string yaml = R"(
data:
  held: labelled([1, 0, 0], ["a", "b", "c"])
  price: labelled([10, 1000, 5], ["b", "a", "d"])
inputs: {x: uniform(size=3)}
outputs:
  y: )";
    return joined(make_plan(parse_experiment(yaml + output, "a.yaml"))->warnings);
  };
  EXPECT_THAT(warnings_for("max(quantile(x, 0.9))"), HasSubstr("each sample's own quantile"));
  EXPECT_THAT(warnings_for("median(mean(x))"), HasSubstr("write quantile(mean(...), 0.5)"));
  EXPECT_THAT(warnings_for("mean(x*held*price)"), HasSubstr("paired by position"));
  EXPECT_EQ(warnings_for("mean(x[0]*(held[1..2] - held[0..1]))"), "");
}

TEST(Warnings, LetASumWithAnItemThatNeverVariedReachItsTarget) {
  const Ran ran(R"(
samples: 2^24
stop: {relative_error: 0.01, outputs: [total]}
inputs: {z: normal()}
outputs:
  profile: mean(max(z*[2, 1, 0], 0))
  total: sum(profile)
  last: profile[2]
)");
  EXPECT_EQ(ran.outcome.stopped_by, "error");
  EXPECT_TRUE(ran.covers("total", 3 / std::sqrt(2 * std::numbers::pi), 0.02));
  EXPECT_THAT(ran.warnings("total"), HasSubstr("takes that part as exact"));
  EXPECT_THAT(ran.warnings("last"), HasSubstr("the error is unknown"));
}

}  // namespace
}  // namespace tombola::test
