// The fast methods: draws by rejection, and counts in lanes.
#include <algorithm>
#include <boost/math/distributions.hpp>

#include "core/backend/cuda/cuda.hpp"
#include "core/front/plan.hpp"
#include "core/run/simulation.hpp"
#include "core/support/text.hpp"
#include "samplers/common/counts.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

namespace math = boost::math;

/// Counts the draws of `call` that are at most each edge, and expects the probabilities `below`.
/// Its a, b and c depend on an input, which rules a table out.
void expect_draws(const std::string& call, const std::array<double, 3>& abc, const Numbers& edges,
                  const Numbers& below) {
  constexpr double count = 1 << 20;
  std::vector<std::string> texts;
  for (const double edge : edges) texts.push_back(number_text(edge));
  const Ran ran(
      fmt::format("samples: {}\ndata:\n  given: [{}, {}, {}]\n  edges: [{}]\ninputs:\n  u: "
                  "uniform()\n  x: {}\nmodel:\n"
                  "  a: given[0]*ceil(u)\n  b: given[1]*ceil(u)\n  c: given[2]*ceil(u)\noutputs:\n "
                  " p: probability(x <= edges)\n",
                  count, abc[0], abc[1], abc[2], joined(texts), call));
  const Numbers found = ran.all("p.value");
  for (std::size_t k = 0; k < edges.size(); ++k) {
    EXPECT_NEAR(found[k], below[k], 5 * std::sqrt(below[k] * (1 - below[k]) / count) + 1 / count)
        << call << " with " << abc[0] << ", " << abc[1] << " at " << edges[k];
  }
}

/// The edges are the quantiles of `d`, held to where a double can tell the draws apart.
template <class D> void expect_draws(const std::string& call, const std::array<double, 3>& abc,
                                     const D& d, double least = -1e300, double greatest = 1e300) {
  Numbers edges;
  Numbers below;
  for (const double u : {3e-5, 1e-3, 0.02, 0.15, 0.35, 0.5, 0.65, 0.85, 0.98, 0.999, 1 - 3e-5}) {
    edges.push_back(u < cdf(d, least) ? least : u > cdf(d, greatest) ? greatest : quantile(d, u));
    below.push_back(cdf(d, edges.back()));
  }
  expect_draws(call, abc, edges, below);
}

TEST(Draws, OfGammaFollowItsCdfForEveryShape) {
  for (const double a : {0.01, 0.3, 0.999, 1.0, 1.5, 7.0, 1e3, 1e6})
    expect_draws("gamma(a, scale=b)", {a, 2}, math::gamma_distribution<>(a, 2),
                 a < 100 ? 1e-290 : a / 2, 3 * a + 100);
  // With so large a shape, the skewness is far less than these draws could show.
  expect_draws("gamma(a, scale=b)", {1e9, 1}, math::normal(1e9, std::sqrt(1e9)));
  expect_draws("chi_square(a)", {3}, math::chi_squared(3), 0, 1e10);
}

TEST(Draws, OfBetaAndPertFollowTheirCdfsForEveryShape) {
  for (const auto& [a, b] : std::vector<std::pair<double, double>>{
           {0.01, 0.01}, {0.01, 5}, {3, 0.2}, {1, 1}, {2, 5}, {1e4, 30}, {0.5, 1e9}})
    expect_draws("beta(a, b)", {a, b}, math::beta_distribution<>(a, b), 1e-290, 1 - 1e-12);
  expect_draws("beta(a, b)", {1e9, 1e9}, math::normal(0.5, std::sqrt(0.25 / 2e9)));
  for (const double mode : {0.0, 0.3, 1.0})
    expect_draws("pert(0, a, 1)", {mode}, math::beta_distribution<>(1 + 4 * mode, 5 - 4 * mode), 0,
                 1);
}

TEST(Draws, OfStudentsTFollowItsCdfForEveryShape) {
  for (const double df : {0.01, 0.5, 1.0, 2.5, 30.0, 1e9})
    expect_draws("student_t(a)", {df}, math::students_t(df), -1e100, 1e100);
}

TEST(Draws, OfCountsFollowTheirCdfs) {
  const auto expect_counts = [](const std::string& call, const std::array<double, 3>& abc,
                                const auto& d) {
    Numbers edges;
    Numbers below;
    for (const double z : {-4.0, -3.0, -2.0, -1.0, -0.3, 0.0, 0.5, 1.0, 2.0, 3.0, 4.0}) {
      edges.push_back(std::clamp<double>(std::floor(mean(d) + z * standard_deviation(d)),
                                         support(d).first, support(d).second));
      below.push_back(cdf(d, static_cast<unsigned>(edges.back())));
    }
    expect_draws(call, abc, edges, below);
  };
  for (const auto& [n, p] :
       std::vector<std::pair<double, double>>{{0.05, 0.01}, {3, 0.4}, {200, 0.9}, {40, 1e-5}})
    expect_counts("negative_binomial(a, b)", {n, p}, math::negative_binomial(n, p));
  for (const auto& [good, bad, draws] : std::vector<std::array<double, 3>>{
           {1, 4, 2}, {13, 39, 5}, {70, 3, 68}, {5, 2000, 100}, {700, 300, 600}}) {
    expect_counts(
        "hypergeometric(a, b, c)", {good, bad, draws},
        math::hypergeometric(std::lround(good), std::lround(draws), std::lround(good + bad)));
  }
  // So few draws from so many are binomial, to within what can be seen here.
  expect_counts("hypergeometric(a, b, c)", {3e8, 7e8, 1e4}, math::binomial(1e4, 0.3));
}

/// The kernel's quantile of `call`, whose arguments are the formulas n and p of two uniform numbers,
/// must be the one that `count_quantile` finds. Half of the probabilities are far into the tails.
template <class F> void expect_exact_counts(const std::string& call, const std::string& n,
                                            const std::string& p, F count) {
  constexpr u64 samples = 1 << 16;
  auto values =
      sampled(fmt::format("inputs:\n  a: uniform()\n  b: uniform()\n  z: uniform(-7.5, 7.5)\n  v: "
                          "uniform(-1, 1)\nmodel:\n"
                          "  u: where(v > 0, v, normcdf(z))\n  n: {}\n  p: {}\n  k: icdf({}, u)\n",
                          n, p, call),
              0, samples);
  int wrong = 0;
  for (u64 i = 0; i < samples && wrong < 5; ++i) {
    const double exact =
        special::count_quantile(count(values["n"][i], values["p"][i]), values["u"][i]);
    wrong += values["k"][i] != exact ? 1 : 0;
    EXPECT_EQ(values["k"][i], exact)
        << call << fmt::format(" {} {} at {}", values["n"][i], values["p"][i], values["u"][i]);
  }
}

TEST(CountsInLanes, AreTheExactQuantiles) {
  const auto poisson = [](double mean, double /*p*/) { return special::Poisson{mean}; };
  expect_exact_counts("poisson(n)", "10^(11*a - 4)", "b", poisson);
  expect_exact_counts("poisson(n)", "200*a", "b", poisson);
  const auto binomial = [](double n, double p) { return special::Binomial{n, p}; };
  expect_exact_counts("binomial(n, p)", "floor(10^(8*a))", "normcdf(10*b - 5)", binomial);
  expect_exact_counts("binomial(n, p)", "floor(600*a)", "clip(1.02*b - 0.01, 0, 1)", binomial);
  expect_exact_counts("negative_binomial(n, p)", "10^(5*a - 2)", "min(10^(0.02 - 2.5*b), 1)",
                      [](double n, double p) { return special::NegativeBinomial{n, p}; });
}

TEST(Draws, WithArgumentsThatAreNotAllowedAreNaN) {
  auto values = sampled(
      "inputs:\n  u: uniform()\n  x: hypergeometric([-1, 2.5, 3, inf]*ceil(u), 4, [1, 1, 9, 1])\n"
      "  y: negative_binomial([-1, 1, 1, inf]*ceil(u), [0.5, 0, 2, 0.5]*ceil(u))\n  z: "
      "dirichlet([1, -u])\n",
      0, 16);
  for (const char* const name : {"x", "y", "z"})
    EXPECT_THAT(values[name], testing::Each(testing::IsNan())) << name;
}

TEST(Draws, AndTheirFunctionsCompileForAGpu) {
  if (!nvrtc_version()) GTEST_SKIP() << "there is no NVRTC";
  // These are the templates, which are checked only where they are used. Verify compiles each draw.
  std::string yaml =
      "inputs:\n  u: uniform()\n  w: weibull(mean=1, cv=u)\noutputs:\n  m: mean(w + "
      "icdf(negative_binomial(2, u), u)";
  for (const std::string call :
       {"laplace(u)", "logistic(u)", "cauchy(u)", "loguniform(u, 2)", "arcsine(u)", "gev(u)",
        "gpd(u)", "geometric(u)", "bernoulli(u)", "integers(0, ceil(u))"})
    yaml += fmt::format(" + sf({0}, u) + pdf({0}, u) + isf({0}, u)", call);
  const auto plan = make_plan(parse_experiment(yaml + ")\n", "draws.yaml"));
  EXPECT_THAT(compile_for_gpu(make_kernel(*plan, main_program(*plan)).unit, {90, 58112}).first,
              testing::StartsWith("\177ELF"));
}

}  // namespace
}  // namespace tombola::test
