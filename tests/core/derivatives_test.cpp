// derivative(): against calculus, and against finite differences.
#include <cmath>
#include <random>

#include "core/front/plan.hpp"
#include "core/support/text.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

using Texts = std::vector<std::string>;

/// Finite differences lower the experiment again, and so share no code with differentiation. On the
/// same samples, the two agree far better than either is known.
void expect_differences(const std::string& experiment, const Texts& outputs,
                        const std::string& by = "a", double tolerance = 1e-5, double step = 1e-5) {
  std::string yaml = "samples: 256\n" + experiment + "outputs:\n";
  for (std::size_t k = 0; k < outputs.size(); ++k)
    yaml += fmt::format("  d{0}: derivative({1}, {2})\n  f{0}: derivative({1}, {2}, step={3})\n", k,
                        outputs[k], by, step);
  const Ran ran(yaml);
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const Numbers automatic = ran.all(fmt::format("d{}.value", k));
    const Numbers stepped = ran.all(fmt::format("f{}.value", k));
    ASSERT_EQ(automatic.size(), stepped.size());
    for (std::size_t i = 0; i < stepped.size(); ++i)
      EXPECT_NEAR(automatic[i], stepped[i], tolerance * (1 + std::fabs(stepped[i])))
          << outputs[k] << ", item " << i;
  }
}

TEST(Derivatives, AreTheGreeksOfBlackAndScholes) {
  for (const std::string precision : {"double", "single"}) {
    const Ran ran(
        "sampler: sobol\nsamples: 2^18\ndata: {S0: 100, sigma: 0.2, r: 0.05, drift: r - sigma^2/2, "
        "same: r}\n"
        "inputs:\n  x: normal(drift, sigma)\noutputs:\n  price: exp(-r)*mean(max(S0*exp(x) - 100, "
        "0))\n"
        "  delta: derivative(price, S0)\n  vega: derivative(price, sigma)\n  rho: "
        "derivative(price, r)\n"
        "  gamma: derivative(delta, S0, step=0.25)\n  none: derivative(price, same)\n",
        {"precision=" + precision});
    EXPECT_TRUE(ran.covers("delta", 0.636830651, 1e-4));
    EXPECT_TRUE(ran.covers("vega", 37.524034692, 0.02));
    EXPECT_TRUE(ran.covers("rho", 53.232481545, 0.02));
    EXPECT_TRUE(ran.covers("gamma", 0.018762017, 1e-4));
    EXPECT_EQ(ran["none.value"], 0);
  }
}

TEST(Derivatives, PassThroughTheArgumentsOfEveryContinuousInput) {
  const Texts inputs{"arcsine(a, 3*a)",
                     "beta(a, 2*a)",
                     "cauchy(a, a, min=-9, max=9)",
                     "chi_square(3*a)",
                     "exponential(rate=a)",
                     "gamma(a, rate=a^2)",
                     "gamma(mean=a, sd=0.5)",
                     "gev(a - 1.3, a, a)",
                     "gpd(a/9, a)",
                     "gumbel(a, a)",
                     "laplace(a, a)",
                     "logistic(a, a)",
                     "lognormal(mean=a, cv=a/4)",
                     "loguniform(a, a^3)",
                     "pert(-a, a/2, a^2)",
                     "student_t(5*a, a, a)",
                     "triangular(-a, a/2, a^2)",
                     "uniform(a - 1.3, a/1.3)",
                     "weibull(a, a)",
                     "weibull(mean=a, sd=0.4)",
                     "normal(a, a, min=a/2, max=3)",
                     "gamma(a, scale=1, min=20*a)",
                     "lognormal(a, a/4, max=4)"};
  std::string experiment = "sampler: sobol\ndata: {a: 1.3}\ninputs:\n";
  Texts draws;
  Texts functions;
  for (const std::string& input : inputs) {
    experiment += fmt::format("  x{}: {}\n", draws.size(), input);
    draws.push_back(fmt::format("x{}", draws.size()));
    functions.push_back(
        fmt::format("[cdf({0}, 1.1*a) - 3*sf({0}, 1.5), icdf({0}, a/4) - 3*isf({0}, a/9)]", input));
  }
  expect_differences(experiment,
                     {"mean(sin([" + joined(draws) + "]))", "[" + joined(functions) + "]"}, "a",
                     1e-4, 1e-4);
}

TEST(Derivatives, PassThroughCovariancesAndTimes) {
  // A factor of a covariance matrix is not unique, so here only the means must agree.
  const Ran ran(
      "sampler: sobol\nsamples: 2^16\ndata:\n  rho: 0\n  T: 2\n  vol: [1, 1]\n"
      "  C: column(vol)*vol*[[1, rho], [rho, 1]]\ninputs:\n  v: mvnormal([0, 0], C)\n  p: "
      "normal()\n  q: uniform()\n"
      "  w: brownian((0..4)/4*T)\n  b: brownian([0.5, 1]*T, method=bridge, cov=C)\n  s: "
      "brownian([1, T], method=steps)\n"
      "correlations:\n  - [p, q, rho]\noutputs:\n  by_rho: derivative(mean([v[0]*v[1], p*q, b[1, "
      "0]*b[1, 1]]), rho)\n"
      "  by_time: derivative(mean([w[2]*w[4], b[1, 0]^2, s[0]*s[1], s[1]^2]), T)\n"
      "  by_vol: derivative(mean(v[0]^2 + 2*v[1]^2), vol)\n");
  EXPECT_THAT(ran.all("by_rho.value"),
              Pointwise(DoubleNear(5e-3), {1.0, 0.5 / std::sqrt(M_PI), 2.0}));
  EXPECT_THAT(ran.all("by_time.value"), Pointwise(DoubleNear(5e-3), {0.5, 1.0, 0.0, 1.0}));
  EXPECT_THAT(ran.all("by_vol.value"), Pointwise(DoubleNear(5e-3), {2, 4}));
}

TEST(Derivatives, PassThroughLoopsAndRoots) {
  expect_differences(R"(
data: {a: 1.3}
inputs:
  u: uniform(1, 2)
  z: normal(size=6)
model:
  grow(x): x*(1 + a/10)
  path: each(t, 6, where(t == 0, a, max(sin(path[t - 1]), 0.2) + a*z[t]/4))
  walk:
    start: {x: u*a, seen: zeros(3), hit: false, time: 0}
    repeat:
      x: grow(x) + normal(0, a/10)
      seen[step % 3]: x
      hit: hit or x > 2
      time: time + exponential(rate=1)
    until: time > 4
)",
                     {"mean(path)", "mean(walk.seen)", "mean(root(x, x^3 + x - a*u, 0, a + 9))"},
                     "a", 1e-4, 1e-4);
}

TEST(Derivatives, PassThroughEquationsAndIntegrals) {
  const std::string model = R"(
sampler: all
data: {a: 1.3}
inputs:
  u: choice([1, 1.25, 1.5, 2])
model:
  decay:
    start: {y: u, forced: 0}
    rates: {y: -a*y^2, forced: (a - 1.3)*sin(40*y) - forced}
    times: [0, 1, 3]
outputs:
)";
  // Each is differentiated by hand, and any integral that is left is from scipy's quad. The terms
  // with a - 1.3 are zero, so only their derivatives can make the solvers take short steps.
  for (const auto& [formula, truth] : std::map<std::string, Numbers>{
           {"decay.y + decay.forced", {0, -0.237370055, -0.217369877}},
           {"integral(x, exp(-a*x^2)*u, a - 1, inf)", {-1.696454571}},
           {"integral(x, (a - 1.3)*cos(30*u*x) + max(x - a/2, 0), 0, 1)", {-0.181095058}}}) {
    const Ran ran(model + fmt::format("  d: derivative(mean({}), a)\n", formula));
    EXPECT_THAT(ran.all("d.value"), Pointwise(DoubleNear(1e-5), truth)) << formula;
  }
}

TEST(Derivatives, ByAVectorAreTheSameForwardsAndBackwards) {
  expect_differences(
      "data:\n  w: [0.3, -0.7, 1.1, 0.2, 0.9]\n  g: [0, 1, 0, 1, 1]\ninputs:\n  z: "
      "normal(size=5)\nmodel:\n  v: w*z + sum(w^2)\n"
      "  path: each(t, 5, where(t == 0, 1, path[t - 1]*v[t]/3))\n",
      {"mean(sum(mean(v, by=g)^2) + sum(v[z > 0]))", "mean(v[0..1]^2, where=z[0..1] > 0)",
       "mean(path[4])"},
      "w");
}

TEST(Derivatives, OfOtherMomentsAndOfFormulasFollowTheChainRule) {
  expect_differences(
      "sampler: sobol\ndata: {a: 1.3}\ninputs:\n  x: normal(a, a)\n  y: uniform()\n  r: "
      "resample([1, 2, 4]*a)\n",
      {"var(x*y)", "sd([x, x^2], where=y < 0.7)", "corr(x, x*y + a*y)", "a*mean(x)/sd(x + y)",
       "mean(median(r))", "root(q, q^3 - mean(x)*a, 0, 9)", "probability(y < 0.5)*a"});
}

/// Formulas of a vector v and a matrix M that stay smooth and moderate.
class SmoothFormulas {
 public:
  explicit SmoothFormulas(unsigned seed) : random_(seed) {}

  std::string make(char kind, int depth) {
    static const std::map<char, Texts> forms{
        {'N',
         {"v[1]",
          "M[2, 0]",
          "(N + N)",
          "(N - N)",
          "N*N",
          "N/(2 + N^2)",
          "-N",
          "sum(V)",
          "prod(V)",
          "mean(V)",
          "var(V)",
          "sd(V)",
          "max(V)",
          "min(V)",
          "median(V)",
          "quantile(V, 0.3)",
          "norm(V)",
          "logsumexp(V)",
          "(V @ V)",
          "det(A)",
          "corr(V, v)",
          "atan2(N, 2 + N^2)",
          "hypot(N, 1)",
          "interp(N, [-2, -0.11, 0.53], V)",
          "sum(V[[true, false, true]])"}},
        {'V',
         {"v",
          "M[1]",
          "[N, N, N]",
          "(V + N)",
          "V*V",
          "(2 + V^2)^sin(N)",
          "sin(V)",
          "cos(V)",
          "tan(tanh(V))",
          "exp(sin(V))",
          "expm1(sin(V))",
          "log(2 + V^2)",
          "log1p(V^2)",
          "log2(2 + V^2)",
          "log10(2 + V^2)",
          "sqrt(1 + V^2)",
          "asin(sin(V)/2)",
          "acos(sin(V)/2)",
          "atan(V)",
          "sinh(sin(V))",
          "cosh(sin(V))",
          "erf(V)",
          "erfc(V)",
          "lgamma(2 + sin(V))",
          "lgamma(-1.5 + sin(V)/3)",
          "normcdf(V)",
          "norminv(0.5 + sin(V)/3)",
          "xlogy(V, 2 + V^2)",
          "abs(V)",
          "max(V, N)",
          "clip(V, -0.21, 0.57)",
          "cumsum(V)",
          "cumprod(V)",
          "cummax(V)",
          "cummin(V)",
          "sort(V)",
          "V[[2, 0, 0]]",
          "(A @ V)",
          "(V @ A)",
          "sum(A)",
          "max(A, axis=1)",
          "solve(sin(A) + 4*eye(3), V)",
          "solve(concat(sin(A) + 4*eye(3), A), concat(V, V))",
          "where([true, false, true], V, N)",
          "each(k, 3, V[k]*N)",
          "cumprod([1, 0, 1]*V)",
          "linspace(N, N, 3)"}},
        {'A',
         {"M", "[V, V, V]", "(A + V)", "A*column(V)", "(A @ A)", "transpose(A)", "sin(A)",
          "inv(sin(A) + 4*eye(3))", "cumsum(A)", "sort(A)", "cov(A)", "cholesky(sin(A) + 5*eye(3))",
          "diag(V)", "A[[2, 2, 0]]"}}};
    const Texts& own = forms.at(kind);
    std::string text;
    for (const char c :
         own[depth == 0 ? random_() % (kind == 'A' ? 1 : 2) : random_() % own.size()])
      text += forms.contains(c) ? make(c, depth - 1) : std::string(1, c);
    return "(" + text + ")";
  }

 private:
  std::mt19937 random_;
};

constexpr const char* smooth_data = "data:\n  a: 0.37\n  w: [0.41, -0.83, 1.19]\n";

TEST(Derivatives, OfRandomFormulasOfDataMatchDifferences) {
  int compared = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    const std::string formula = SmoothFormulas(seed).make(seed % 4 == 0 ? 'V' : 'N', 4);
    const auto plan = make_plan(parse_experiment(
        fmt::format("{0}  v: w*a + [0, a^2, 0.1]\n  M: sin(column(v)*[1, 2.2, 3.1] + w)\ninputs:\n "
                    " u: uniform()\noutputs:\n"
                    "  d: derivative({1}, {2})\n  f: derivative({1}, {2}, step=1e-6)\n",
                    smooth_data, formula, seed % 3 == 0 ? "a" : "w"),
        "random.yaml"));
    const Numbers& automatic = plan->graph[plan->formulas[0].node].value->items;
    const Numbers& stepped = plan->graph[plan->formulas[1].node].value->items;
    for (std::size_t i = 0; i < stepped.size(); ++i) {
      // A singular matrix or a tie has no derivative, and then none is given.
      if (std::isnan(automatic[i])) continue;
      EXPECT_NEAR(automatic[i], stepped[i], 1e-6 * (1 + std::fabs(stepped[i]))) << formula;
      ++compared;
    }
  }
  EXPECT_GT(compared, 1250);
}

TEST(Derivatives, OfRandomFormulasOfInputsMatchDifferences) {
  Texts outputs;
  for (unsigned seed = 0; seed < 3; ++seed)
    outputs.push_back("mean" + SmoothFormulas(1000 + seed).make('N', 3));
  for (const char* const by : {"a", "w"}) {
    expect_differences(std::string(smooth_data) +
                           "inputs:\n  z: normal(size=3)\nmodel:\n  v: w*a + z\n  M: "
                           "sin(column(v)*[1, 2.2, 3.1] + w)\n",
                       outputs, by, 1e-5, 1e-7);
  }
}

TEST(Derivatives, OfAPluginAreThoseThatItDeclares) {
  const std::string yaml =
      "samples: 2^14\nplugins: [plugins/softplus.hpp]\ndata: {a: 0, k: 1}\ninputs:\n  z: "
      "normal()\noutputs:\n  d: derivative(";
  EXPECT_TRUE(Ran(yaml + "mean(softplus(a + z, k)), a)\n").covers("d", 0.5, 0.002));
  EXPECT_THAT(error_of(yaml + "mean(softplus(a + z, k)), k)\n"),
              HasSubstr("the sharpness of softplus"));
}

}  // namespace
}  // namespace tombola::test
