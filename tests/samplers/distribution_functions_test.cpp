// pdf, logpdf, sf and isf beside cdf and icdf; moments as arguments; and the inputs of several items.
#include <boost/math/distributions.hpp>

#include "core/support/text.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

namespace math = boost::math;

/// Formulas with the values that they should have. Each is computed by the host and by a kernel,
/// since ONE stands for 1 and then for a 1 that depends on an input.
class Expectations {
 public:
  void add(const std::string& formula, long double value, double tolerance = 1e-10) {
    cases_.push_back({formula, static_cast<double>(value), tolerance});
  }

  /// `function` of the distribution at each place, in one formula.
  template <class F> void add(const std::string& function, const std::string& call,
                              const Numbers& places, F reference) {
    std::vector<std::string> texts;
    for (const double x : places) texts.push_back(number_text(x));
    const std::string formula = fmt::format("{}({}, [{}]*ONE)", function, call, joined(texts));
    for (const double x : places) add(formula, reference(x));
  }

  void check() const {
    for (const std::string one : {"1", "ceil(w)"}) {
      std::string yaml = "inputs:\n  w: uniform()\nmodel:\n  ONE: " + one + "\n";
      std::map<std::string, std::string> names;
      for (const Case& each : cases_) {
        const auto [named, is_new] = names.emplace(each.formula, fmt::format("v{}", names.size()));
        if (is_new) yaml += fmt::format("  {}: {}\n", named->second, each.formula);
      }
      auto values = sampled(yaml, 0, 1);
      std::map<std::string, std::size_t> read;
      for (const auto& [formula, value, tolerance] : cases_) {
        const double found = values[names[formula]].at(read[formula]++);
        EXPECT_TRUE(found == value || (std::isfinite(value) &&
                                       std::fabs(found - value) <= tolerance * std::fabs(value)))
            << formula << " with " << one << " gives " << number_text(found) << ", not "
            << number_text(value);
      }
    }
  }

 private:
  struct Case {
    std::string formula;
    double value;
    double tolerance;
  };
  std::vector<Case> cases_;
};

template <class D> void add_continuous(Expectations& all, const std::string& call, const D& d,
                                       double least_tail = 1e-40) {
  const Numbers tails{least_tail, 1e-6, 0.2, 0.6};
  Numbers xs;
  for (const double u : tails) xs.insert(xs.end(), {quantile(d, u), quantile(complement(d, u))});
  all.add("icdf", call, tails, [&](double u) { return quantile(d, u); });
  all.add("isf", call, tails, [&](double u) { return quantile(complement(d, u)); });
  all.add("cdf", call, xs, [&](double x) { return cdf(d, x); });
  all.add("sf", call, xs, [&](double x) { return cdf(complement(d, x)); });
  all.add("pdf", call, xs, [&](double x) { return pdf(d, x); });
}

TEST(DistributionFunctions, InClosedFormMatchBoostInBothTails) {
  Expectations all;
  add_continuous(all, "normal(1, 2)", math::normal(1, 2));
  add_continuous(all, "lognormal(1, 0.5)", math::lognormal(1, 0.5));
  add_continuous(all, "exponential(rate=2)", math::exponential(2));
  add_continuous(all, "weibull(1.5, 2)", math::weibull(1.5, 2));
  add_continuous(all, "gumbel(1, 2)", math::extreme_value(1, 2));
  add_continuous(all, "gev(0, 1, 2)", math::extreme_value(1, 2));
  add_continuous(all, "gpd(0, 2)", math::exponential(0.5));
  add_continuous(all, "laplace(1, 2)", math::laplace(1, 2));
  add_continuous(all, "logistic(1, 2)", math::logistic(1, 2));
  add_continuous(all, "cauchy(1, 2)", math::cauchy(1, 2));
  add_continuous(all, "uniform(0, 4)", math::uniform(0, 4), 1e-5);
  add_continuous(all, "triangular(0, 1, 4)", math::triangular(0, 1, 4), 1e-5);
  all.check();
}

TEST(DistributionFunctions, ByIterationMatchBoostInBothTails) {
  Expectations all;
  add_continuous(all, "gamma(0.3, scale=2)", math::gamma_distribution<>(0.3, 2));
  add_continuous(all, "gamma(1e5, scale=1)", math::gamma_distribution<>(1e5));
  add_continuous(all, "chi_square(3)", math::chi_squared(3));
  add_continuous(all, "beta(0.5, 30)", math::beta_distribution<>(0.5, 30));
  add_continuous(all, "arcsine(0, 1)", math::beta_distribution<>(0.5, 0.5), 1e-7);
  add_continuous(all, "pert(0, 0.25, 1)", math::beta_distribution<>(2, 4), 1e-12);
  add_continuous(all, "student_t(3)", math::students_t(3));
  add_continuous(all, "student_t(1e6)", math::students_t(1e6));
  all.check();
}

/// The counts are `first` more than those of `d`.
template <class D> void add_count(Expectations& all, const std::string& call, const D& d,
                                  const Numbers& ks, double first = 0) {
  const auto at = [&](double k) { return static_cast<unsigned>(k - first); };
  all.add("cdf", call, ks, [&](double k) { return cdf(d, at(k)); });
  all.add("sf", call, ks, [&](double k) { return cdf(complement(d, at(k))); });
  all.add("pdf", call, ks, [&](double k) { return pdf(d, at(k)); });
  all.add("pdf", call, {-1, ks[1] + 0.5, HUGE_VAL}, [](double) { return 0; });
  // Each probability is just inside the step of its count.
  Numbers lower;
  Numbers upper;
  std::map<double, double> counts;
  for (const double k : ks) {
    const bool is_low = cdf(d, at(k)) < 0.5;
    (is_low ? lower : upper)
        .push_back(is_low ? cdf(d, at(k)) * (1 - 1e-9) : cdf(complement(d, at(k))) * (1 + 1e-9));
    counts[(is_low ? lower : upper).back()] = k;
  }
  all.add("icdf", call, lower, [&](double u) { return counts[u]; });
  all.add("isf", call, upper, [&](double u) { return counts[u]; });
}

TEST(DistributionFunctions, OfCountsMatchBoostInBothTails) {
  Expectations all;
  add_count(all, "poisson(90)", math::poisson(90), {0, 80, 100, 300});
  add_count(all, "binomial(200, 0.3)", math::binomial(200, 0.3), {0, 55, 70, 199});
  add_count(all, "geometric(0.2)", math::geometric(0.2), {1, 2, 9, 900}, 1);
  add_count(all, "negative_binomial(3, 0.4)", math::negative_binomial(3, 0.4), {0, 2, 7, 400});
  add_count(all, "negative_binomial(0.1, 0.001)", math::negative_binomial(0.1, 0.001),
            {0, 50, 1e5});
  add_count(all, "negative_binomial(500, 0.3)", math::negative_binomial(500, 0.3),
            {200, 1150, 1200, 3000});
  add_count(all, "hypergeometric(13, 39, 5)", math::hypergeometric(13, 5, 52), {0, 1, 4});
  add_count(all, "hypergeometric(700, 300, 600)", math::hypergeometric(700, 600, 1000),
            {300, 415, 430, 590});
  all.check();
}

TEST(DistributionFunctions, MatchTheirDefinitions) {
  Expectations all;
  for (const auto& [formula, value] : std::vector<std::pair<std::string, double>>{
           {"cdf(gev(0.5, 1, 2), 5*ONE)", std::exp(-0.25)},
           {"pdf(gev(0.5, 1, 2), 5*ONE)", std::exp(-0.25) / 16},
           {"sf(gev(0.5), 2e20*ONE)", 1e-40},
           {"isf(gev(0.5), 1e-40*ONE)", 2e20},
           {"icdf(gev(-0.5), exp(-400)*ONE)", -38},
           {"pdf(gev(0.5), -3*ONE) + cdf(gev(0.5), -3*ONE) + pdf(gev(-0.5), 3*ONE)", 0},
           {"sf(gpd(0.25, 2), 8*ONE)", 1.0 / 16},
           {"pdf(gpd(0.25, 2), 8*ONE)", 1.0 / 64},
           {"isf(gpd(0.25, 2), 1e-80*ONE)", 8e20},
           {"cdf(gpd(0.25, 2), 1e-30*ONE)", 5e-31},
           {"pdf(gpd(-1, 2), 2*ONE)", 0.5},
           {"icdf(loguniform(1e-300, 1e300), 0.75*ONE)", 1e150},
           {"isf(loguniform(1, 1e4), 0.25*ONE)", 1e3},
           {"sf(loguniform(1, 2), 2 - 2^-50*ONE)", 0x1p-51 / std::log(2)},
           {"pdf(loguniform(1, 2), 1.5*ONE)", 1 / (1.5 * std::log(2))},
           {"logpdf(normal(), 50*ONE)", -1250.918938533205},
           {"logpdf(gamma(3, scale=1), 1e4*ONE)", std::log(5e7) - 1e4},
           {"logpdf(gumbel(0, 1), -inf*ONE)", -HUGE_VAL},
           {"pdf(gamma(0.5, scale=1), 0*ONE)", HUGE_VAL},
           {"pdf(gamma(1, scale=2), 0*ONE) + pdf(weibull(1, 4), 0*ONE)", 0.75},
           {"pdf(beta(3, 1), ONE) + pdf(triangular(0, 0, 1), 0*ONE)", 5},
           {"pdf(lognormal(0, 1), 0*ONE) + pdf(uniform(), 2*ONE) + pdf(beta(2, 2), -ONE)", 0},
           {"sf(bernoulli(1e-30), 0*ONE)", 1e-30},
           {"pdf(bernoulli(0.3), ONE) + pdf(bernoulli(0.3), 2*ONE)", 0.3},
           {"pdf(integers(1, 8), 8*ONE) + pdf(integers(1, 8), 9*ONE)", 0.125},
           {"pdf(hypergeometric(5, 3, 8), 5*ONE)", 1},
           {"sf(choice([7, 1, 3], weights=[1e-30, 1, 1]), 3*ONE)", 5e-31},
           {"isf(choice([7, 1, 3], weights=[1e-30, 1, 1]), 1e-40*ONE)", 7},
           {"pdf(choice([7, 1, 7]), 7*ONE) + pdf(choice([7, 1]), 2*ONE) + pdf(choice([7, 1]), "
            "0*ONE)",
            2.0 / 3}})
    all.add(formula, value);
  all.check();
}

TEST(DistributionFunctions, OfATruncationKeepTheirDigits) {
  const math::normal_distribution<long double> normal;
  const auto above = [&](long double x) { return cdf(complement(normal, x)); };
  Expectations all;
  for (const auto& [low, high, x] : std::vector<std::array<double, 3>>{
           {0, 100, 20}, {-1, 2, -0.5}, {-2, 2, 1.5}, {5, 100, 15}, {40, 41, 40.5}}) {
    const std::string call = fmt::format("normal(min={}, max={})", low, high);
    const long double mass = above(low) - above(high);
    const auto share = static_cast<double>((above(x) - above(high)) / mass);
    all.add(fmt::format("sf({}, {}*ONE)", call, x), share);
    all.add(fmt::format("isf({}, {}*ONE)", call, share), x);
    all.add(fmt::format("pdf({}, {}*ONE)", call, x), pdf(normal, x) / mass);
    all.add(fmt::format("pdf({0}, {1}*ONE) + cdf({0}, {1}*ONE) + sf({0}, {2}*ONE)", call, low - 1,
                        high),
            0);
  }
  all.add("sf(normal(max=-40), -40.01*ONE)", 1 - above(40.01L) / above(40));
  all.add("isf(laplace(max=-1000), 0.75*ONE)", -1000 + std::log(0.25));
  all.add("icdf(logistic(min=1000), 0.5*ONE)", 1000 + std::log(2));
  all.add("icdf(chi_square(2, min=3000), 0.5*ONE)", 3000 + std::log(4));
  all.add("isf(gev(0.1, min=1e40), 2^-10*ONE)", 2e40);
  all.add("pdf(gpd(0.1, min=1e40), 1e40*ONE)", 1e-39);
  all.add("isf(cauchy(min=1e100), 0.25*ONE)", 4e100);
  all.check();
}

TEST(DistributionFunctions, OfACountUndoEachOther) {
  Expectations all;
  for (const std::string call :
       {"poisson(5)", "binomial(30, 0.5)", "integers(0, 48)", "geometric(0.7)", "geometric(1e-7)",
        "negative_binomial(2.5, 0.3)", "hypergeometric(40, 60, 30)",
        "choice(0..24, weights=1/(1..25))"}) {
    all.add(fmt::format("sum(isf({0}, sf({0}, (1..24)*ONE)) == 1..24)", call), 24);
    all.add(fmt::format("sum(icdf({0}, cdf({0}, (1..24)*ONE)) == 1..24)", call), 24);
  }
  all.check();
}

TEST(MomentsAsArguments, GiveTheDistributionThatHasThem) {
  Expectations all;
  const auto add = [&](const std::string& name, const auto& d) {
    const auto m = static_cast<double>(mean(d));
    const auto sd = static_cast<double>(standard_deviation(d));
    for (const std::string& spread :
         {fmt::format("sd={}*ONE", sd), fmt::format("cv={}*ONE", sd / std::fabs(m))})
      all.add("icdf", fmt::format("{}(mean={}, {})", name, m, spread), {0.01, 0.9},
              [&](double u) { return quantile(d, u); });
  };
  add("lognormal", math::lognormal(2, 0.7));
  add("gamma", math::gamma_distribution<>(0.4, 3));
  add("beta", math::beta_distribution<>(2, 7));
  add("gumbel", math::extreme_value(-9, 2));
  for (const double shape : {0.03, 0.5, 3.6, 95.0, 2000.0})
    add("weibull", math::weibull_distribution<long double>(shape, 5));
  all.check();
}

TEST(MomentsAsArguments, MayBeVectorsOrRandom) {
  const Ran ran(
      "samples: 2^16\ninputs:\n  m: uniform(1, 3)\n  w: weibull(mean=[1, 10], cv=[0.2, 0.5])\n  g: "
      "gamma(mean=m, sd=0.5)\n"
      "  b: beta(mean=0.5, sd=m/5)\noutputs:\n  w: sd(w)\n  g: mean((g - m)^2)\n  b: probability(m "
      "< 2.5 and b >= 0)\n",
      {"invalid=skip"});
  EXPECT_THAT(ran.all("w.value"), ElementsAre(DoubleNear(0.2, 0.003), DoubleNear(5, 0.08)));
  EXPECT_TRUE(ran.covers("g", 0.25, 0.003));
  // No beta has so wide a spread in a quarter of the samples.
  EXPECT_NEAR(ran["b.invalid"] / 65536, 0.25, 0.01);
}

TEST(Distributions, RefuseWrongArgumentsWithTheReason) {
  for (const auto& [call, cause] : std::vector<std::pair<std::string, std::string>>{
           {"gamma(mean=1)", "give mean= with one of sd= and cv="},
           {"gamma(sd=1)", "give mean= with one of sd= and cv="},
           {"gamma(mean=1, sd=1, cv=1)", "give mean= with one of sd= and cv="},
           {"gamma(mean=1, sd=1, rate=2)", "not some of each"},
           {"lognormal(1, sd=2)", "not some of each"},
           {"lognormal(1)", "'sdlog' is missing"},
           {"weibull(mean=-1, cv=0.2)", "but mean is -1 and cv is 0.2"},
           {"beta(mean=0.5, sd=0.5)", "sd between 0 and sqrt(mean*(1 - mean))"},
           {"hypergeometric(3, 4, 8)", "draws must be from 0 to good + bad"},
           {"dirichlet(2)", "dirichlet takes a vector"},
           {"dirichlet([1, 0])", "alpha must be above 0"},
           {"normal(cdf(dirichlet([1, 2]), 0.5))", "takes a scalar distribution"},
           {"brownian([1, 2], cov=4)", "cov must be a square matrix"},
           {"brownian([1, 2], cov=[[1, 2], [2, 1]])", "not positive semi-definite"}})
    EXPECT_THAT(error_of("inputs:\n  x: " + call + "\n"), HasSubstr(cause)) << call;
}

TEST(Hypergeometric, IsEnumeratedWithItsProbabilities) {
  const Ran ran(
      "sampler: all\ninputs:\n  k: hypergeometric(7, 3, 6)\noutputs:\n  p: probability(k == [3, 4, "
      "5, 6])\n");
  EXPECT_THAT(ran.all("p.value"),
              Pointwise(DoubleNear(1e-14), Numbers{1.0 / 6, 0.5, 0.3, 1.0 / 30}));
}

TEST(Dirichlet, HasBetaMarginsHoweverItIsDrawn) {
  const double below = cdf(math::beta_distribution<>(2, 6), 0.1);
  for (const std::string sampler : {"philox", "sobol"}) {
    const Ran ran(
        "samples: 2^15\nsampler: " + sampler +
        "\ninputs:\n  u: uniform()\n  a: dirichlet([1, 2, 5])\n  b: dirichlet([1, 2, 5]*ceil(u))\n"
        "  tiny: dirichlet([1e-6, 3e-6])\noutputs:\n  a: mean(a[1] < 0.1)\n  b: mean(b[1] < 0.1)\n"
        "  tiny: mean(tiny[0])\n  off: max(abs(sum(a) - 1) + abs(sum(b) - 1))\n");
    EXPECT_TRUE(ran.covers("a", below, 0.003));
    EXPECT_TRUE(ran.covers("b", below, 0.003));
    EXPECT_TRUE(ran.covers("tiny", 0.25, 0.003));
    EXPECT_LT(ran["off.value"], 1e-15);
  }
}

TEST(Brownian, OfSeveralAssetsHasTheirCovarianceByEveryMethod) {
  for (const std::string method : {"pca", "bridge", "steps"}) {
    const Ran ran(
        "sampler: sobol\nsamples: 2^16\ndata:\n  t: [0, 0.1, 0.3, 0.35, 1]\n  C: [[1, -0.3], "
        "[-0.3, 0.25]]\n"
        "  time: (0..9)//2\n  asset: (0..9) % 2\ninputs:\n  W: brownian(t, " +
        method +
        ", cov=C)\noutputs:\n  off: mean(column(flatten(W))*flatten(W) - min(column(t[time]), "
        "t[time])*C[asset, asset])\n");
    EXPECT_THAT(ran.all("off.value"), testing::Each(DoubleNear(0, 2e-3))) << method;
  }
}

TEST(Brownian, GivesItsFirstCoordinatesTheMostVarianceOfAllAssets) {
  // Halton's second unscrambled point has 1/2, and so a normal draw of 0, in its first coordinate
  // alone. That takes away the leading component of the wider asset, which is the second.
  const Numbers w = sampled(
      "sampler: halton(scramble=false)\ninputs:\n  W: brownian([1, 2], cov=[[1, 0], [0, 100]])\n",
      1, 1)["W"];
  const double golden = (1 + std::sqrt(5)) / 2;
  EXPECT_NEAR(w[1] + golden * w[3], 0, 1e-12);
  // Its other component carries more than any of the first asset, and so has the next coordinate, 1/3.
  EXPECT_NEAR(std::hypot(w[1], w[3]), 10 / golden * quantile(math::normal(), 2.0 / 3), 1e-8);
}

}  // namespace
}  // namespace tombola::test
