#include <algorithm>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/extreme_value.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/lognormal.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/distributions/triangular.hpp>
#include <boost/math/distributions/weibull.hpp>
#include <regex>

#include "core/front/plan.hpp"
#include "core/support/text.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

namespace math = boost::math;
using Long = long double;

Numbers probabilities() {
  Numbers all{0.3, 0.49, 0.51, 0.7};
  for (const double tail : {1e-15, 1e-12, 1e-9, 1e-6, 1e-4, 0.0019, 0.0021, 0.02, 0.1})
    all.insert(all.end(), {tail, 1 - tail});
  return all;
}

/// The kernel's icdf of `distribution`, whose a and b come from data, at each probability.
Numbers quantiles(const std::string& distribution, double a, double b) {
  std::vector<std::string> texts;
  for (const double u : probabilities()) texts.push_back(number_text(u));
  return sampled(fmt::format("data:\n  a: {}\n  b: {}\n  p: [{}]\ninputs:\n  u: "
                             "uniform()\nmodel:\n  x: icdf({}, p*ceil(u))\n",
                             a, b, joined(texts), distribution),
                 0, 1)["x"];
}

template <class F> void expect_inverse(const std::string& distribution, const Numbers& as,
                                       const Numbers& bs, F reference, double tolerance = 1e-10) {
  for (const double a : as) {
    for (const double b : bs) {
      const Numbers found = quantiles(distribution, a, b);
      for (std::size_t k = 0; k < found.size(); ++k) {
        const Long u = probabilities()[k];
        // The true quantile is within the tolerance if Boost's distribution function says so.
        const auto [least, greatest] = range(reference(a, b));
        const auto excess = [&](Long side) {
          const Long x = std::clamp(found[k] + side * (tolerance * std::fabs(found[k]) + 1e-300L),
                                    least, greatest);
          return u < 0.5 ? cdf(reference(a, b), x) - u
                         : (1 - u) - cdf(complement(reference(a, b), x));
        };
        EXPECT_TRUE(excess(-1) <= 0 && excess(1) >= 0)
            << distribution << " " << a << " " << b << " at " << u << ": " << found[k];
      }
    }
  }
}

TEST(InverseCdf, OfTheNormalIsGoodToAFewUlps) {
  expect_inverse(
      "normal(a, b)", {0}, {1},
      [](Long a, Long b) { return math::normal_distribution<Long>(a, b); }, 2e-15);
}

TEST(InverseCdf, InClosedFormMatchesBoost) {
  expect_inverse("lognormal(a, b)", {-3, 7}, {0.01, 5},
                 [](Long a, Long b) { return math::lognormal_distribution<Long>(a, b); });
  expect_inverse("exponential(rate=a)", {1e-6, 1e6}, {0},
                 [](Long a, Long) { return math::exponential_distribution<Long>(a); });
  expect_inverse("weibull(a, b)", {0.1, 1.5, 100}, {2},
                 [](Long a, Long b) { return math::weibull_distribution<Long>(a, b); });
  expect_inverse("gumbel(a, b)", {0, 1e4}, {0.1, 30},
                 [](Long a, Long b) { return math::extreme_value_distribution<Long>(a, b); });
  expect_inverse("triangular(0, a, b)", {1e-3, 1, 4}, {4},
                 [](Long a, Long b) { return math::triangular_distribution<Long>(0, a, b); });
}

TEST(InverseCdf, ByIterationMatchesBoost) {
  expect_inverse("gamma(a, scale=b)", {0.001, 0.05, 0.3, 1, 2.5, 30, 1e3, 1e6}, {2},
                 [](Long a, Long b) { return math::gamma_distribution<Long>(a, b); });
  expect_inverse("beta(a, b)", {0.06, 0.5, 2, 40, 1e4}, {0.06, 1, 3, 1e3, 1e5},
                 [](Long a, Long b) { return math::beta_distribution<Long>(a, b); });
  expect_inverse("pert(0, a, 1)", {0, 0.3, 1}, {0},
                 [](Long a, Long) { return math::beta_distribution<Long>(1 + 4 * a, 5 - 4 * a); });
  expect_inverse("student_t(a)", {0.3, 1, 2.5, 30, 1e3, 1e6}, {0},
                 [](Long a, Long) { return math::students_t_distribution<Long>(a); });
}

template <class D> void expect_least_count(const Numbers& found, const D& reference) {
  for (std::size_t k = 0; k < found.size(); ++k) {
    const Long u = probabilities()[k];
    // Near 1, the distribution function reaches u if it rounds to it.
    const auto reaches = [&](Long x) {
      return u < 0.5 ? cdf(reference, x) >= u * (1 - 1e-13L)
                     : cdf(complement(reference, x)) <= (1 - u) * (1 + 1e-13L) + 0x1p-54L;
    };
    EXPECT_TRUE(reaches(found[k]) && (found[k] == 0 || !reaches(found[k] - 1)))
        << mean(reference) << " at " << u << ": " << found[k];
  }
}

TEST(InverseCdf, OfACountIsTheLeastThatReachesTheProbability) {
  for (const double mean : {1e-3, 0.7, 29.0, 1e3, 1e7})
    expect_least_count(quantiles("poisson(a)", mean, 0), math::poisson_distribution<Long>(mean));
  for (const double n : {1.0, 20.0, 1e3, 1e7}) {
    for (const double p : {1.5e-4, 0.35, 0.995})
      expect_least_count(quantiles("binomial(a, b)", n, p),
                         math::binomial_distribution<Long>(n, p));
  }
}

TEST(InverseCdf, FromATableIsThatByIterationEverywhere) {
  // An argument that depends on an input rules a table out.
  for (const std::string call :
       {"gamma(0.2{}, scale=3)", "student_t(3{})", "beta(0.5{}, 0.3)", "pert(-1{}, 2, 9, min=4)",
        "poisson(900{})", "binomial(12{}, 0.9)"}) {
    const Ran ran(fmt::format(
        "sampler: sobol\nsamples: 2^15\ninputs:\n  z: uniform(-7, 7)\nmodel:\n  u: normcdf(z)\n"
        "  slow: icdf({}, u)\n  fast: icdf({}, u)\noutputs:\n  off: max(abs(fast - slow) - "
        "1e-11*abs(slow))\n",
        fmt::format(fmt::runtime(call), "*ceil(u)"), fmt::format(fmt::runtime(call), "")));
    EXPECT_LE(ran["off.value"], 0) << call;
    EXPECT_EQ(ran["off.invalid"], 0) << call;
  }
}

TEST(Distributions, TruncateDependOnOthersAndCorrelate) {
  const Ran ran(
      "sampler: sobol\nsamples: 2^18\ninputs:\n  far: normal(min=9)\n  cut: exponential(rate=1, "
      "max=1)\n  f: triangular(0, 1, 4)\n"
      "  child: normal(f, 2)\n  a: normal()\n  b: uniform()\n  v: mvnormal([1, 2], [[1, -2], [-2, "
      "4]])\n"
      "  w: choice([5, 1, 5], weights=[1, 2, 1])\ncorrelations: [[a, b, 0.5]]\noutputs:\n  far: "
      "mean(far)\n  cut: mean(cut)\n"
      "  child: var(child)\n  link: corr(a, norminv(b))\n  singular: sd(2*v[0] + v[1])\n  v: "
      "mean(v[0]*v[1])\n  w: mean(w)\n");
  EXPECT_TRUE(ran.covers("far", 9.1085231, 1e-4));
  EXPECT_NEAR(ran["cut.value"], 1 - 1 / std::expm1(1), 1e-6);
  EXPECT_TRUE(ran.covers("child", 4 + 13.0 / 18, 2e-3));
  EXPECT_TRUE(ran.covers("link", 0.5, 1e-3));
  EXPECT_LT(ran["singular.value"], 1e-7);
  EXPECT_TRUE(ran.covers("v", 0, 1e-3));
  EXPECT_NEAR(ran["w.value"], 3, 1e-4);
}

TEST(Distributions, KeepTheirDigitsAtTheirEnds) {
  const Ran ran(
      "samples: 1024\ninputs:\n  u: uniform(0, 1, min=1 - 2^-40)\noutputs:\n  u: mean((1 - "
      "u)*2^40)\n"
      "  ends: max([cdf(triangular(0, 0, 1), 1e-17)*1e17, cdf(normal(1, 0), 1), cdf(lognormal(0, "
      "0), 1)])\n");
  EXPECT_TRUE(ran.covers("u", 0.5, 0.01));
  EXPECT_THAT(ran.all("ends.value"), Pointwise(DoubleNear(1e-15), Numbers{2, 1, 1}));
}

TEST(InverseCdf, UndoesTheCdfOfACount) {
  const std::vector<std::string> calls{"poisson(5)",
                                       "poisson(5*ceil(k/99 + 0.1))",
                                       "poisson(400)",
                                       "binomial(30, 0.5)",
                                       "binomial(900, 0.1)",
                                       "integers(0, 48)",
                                       "choice(0..24, weights=1/(1..25))"};
  std::string yaml = "sampler: all\ninputs:\n  k: integers(0, 24)\noutputs:\n";
  for (std::size_t k = 0; k < calls.size(); ++k)
    yaml += fmt::format("  p{0}: probability(icdf({1}, cdf({1}, k)) == k)\n", k, calls[k]);
  for (const std::string precision : {"double", "single"}) {
    const Ran ran(yaml, {"precision=" + precision});
    for (std::size_t k = 0; k < calls.size(); ++k)
      EXPECT_EQ(ran[fmt::format("p{}.hits", k)], 25) << calls[k];
  }
}

TEST(Distributions, TruncateHoweverFarOut) {
  // Each formula of x is its probability beyond x, as a share of that beyond the bound.
  const std::vector<std::pair<std::string, std::string>> cases{
      {"normal(min=40*one)", "exp(800 - x^2/2)*40/x*(1 - 1/x^2 + 3/x^4)/(1 - 1/40^2 + 3/40^4)"},
      {"normal(max=-1000)", "1 - exp((1000 - x)*(1000 + x)/2)*1000/-x"},
      {"lognormal(0, 0.001, min=exp(1))", "exp(1e6*(1 - log(x)^2)/2)/log(x)"},
      {"exponential(rate=1, min=1000, max=1001)", "(exp(1000 - x) - exp(-1))/(1 - exp(-1))"},
      {"weibull(2, 1, min=50)", "exp(2500 - x^2)"},
      {"weibull(50, 1, max=1e-9)", "1 - (x*1e9)^50"},
      {"gumbel(0, 1, min=1000)", "exp(1000 - x)"},
      {"gumbel(0, 1, max=-8)", "1 - exp(exp(8) - exp(-x))"},
      {"gamma(2, scale=1, min=2000)", "exp(2000 - x)*(1 + x)/2001"},
      {"beta(1, 2000, min=0.5)", "(2 - 2*x)^2000"},
      {"student_t(2, min=1e150)", "(1e150/x)^2"}};
  std::string yaml =
      "inputs:\n  w: uniform()\nmodel:\n  one: ceil(w)\n  u: one*[0.001, 0.4, 0.999]\n";
  for (std::size_t k = 0; k < cases.size(); ++k) {
    const std::string x = fmt::format("x{}", k);
    yaml += fmt::format("  {0}: icdf({1}, u)\n  back{2}: cdf({1}, {0})\n  beyond{2}: {3}\n", x,
                        cases[k].first, k,
                        std::regex_replace(cases[k].second, std::regex("\\bx\\b"), x));
  }
  auto values = sampled(yaml, 0, 1);
  for (std::size_t k = 0; k < cases.size(); ++k) {
    EXPECT_THAT(values[fmt::format("beyond{}", k)],
                Pointwise(DoubleNear(1e-8), Numbers{0.999, 0.6, 0.001}))
        << cases[k].first;
    EXPECT_THAT(values[fmt::format("back{}", k)],
                Pointwise(DoubleNear(1e-8), Numbers{0.001, 0.4, 0.999}))
        << cases[k].first;
  }
}

TEST(Distributions, WarnOfATruncationThatLeavesFewDigits) {
  const auto warnings = [](const std::string& call) {
    return make_plan(parse_experiment("inputs:\n  x: " + call + "\n", "part.yaml"))->warnings;
  };
  for (const std::string call : {"normal(-1e8, 1, min=0)", "normal(5, 1e12, min=0, max=1)",
                                 "weibull(1e-15, 1, min=1, max=100)"})
    EXPECT_THAT(warnings(call), ElementsAre(HasSubstr("fewer than six correct digits"))) << call;
  for (const std::string call : {"normal(min=1000)", "normal(min=1, max=1.00001)"})
    EXPECT_THAT(warnings(call), ElementsAre()) << call;
}

TEST(Distributions, TriangularHasTheSameShapeInAnyUnit) {
  // The median of a density that falls from 0 to 1 is 1 - sqrt(1/2).
  auto values = sampled(
      "inputs:\n  u: uniform()\nmodel:\n  unit: ceil(u)*[1e-200, 1, 1e160]\n"
      "  x: icdf(triangular(0, 0, unit), 0.5)/unit\n  p: cdf(triangular(0, unit, unit), unit/2)\n",
      0, 1);
  EXPECT_THAT(values["x"], testing::Each(DoubleNear(1 - std::sqrt(0.5), 1e-15)));
  EXPECT_THAT(values["p"], testing::Each(DoubleNear(0.25, 1e-15)));
}

TEST(Distributions, BetaBecomesACoinAsItsShapesShrink) {
  for (const std::string shape : {"1e-10", "1e-20", "1e-100", "1e-200", "1e-300"}) {
    const Ran ran("sampler: sobol\nsamples: 2^10\ndata:\n  a: " + shape +
                  "\ninputs:\n  x: beta(a, 3*a)\noutputs:\n  m: mean(x)\n");
    EXPECT_NEAR(ran["m.value"], 0.25, 1e-3) << shape;
  }
}

TEST(Brownian, HasCovarianceMinOfTheTimesByEveryMethod) {
  for (const std::string method : {"pca", "bridge", "steps"}) {
    const Ran ran(
        "sampler: sobol\nsamples: 2^16\ndata:\n  t: (0..18)^2/324\ninputs:\n  W: brownian(t, "
        "method=" +
        method + ")\noutputs:\n  off: mean(column(W)*W - min(column(t), t))\n");
    EXPECT_THAT(ran.all("off.value"), testing::Each(DoubleNear(0, 2e-3))) << method;
  }
}

}  // namespace
}  // namespace tombola::test
