// No result depends on the unit or the origin of its data, beyond rounding.
#include <cmath>

#include "tests/support.hpp"

namespace tombola::test {
namespace {

/// How a result changes when its data become unit*(origin + data).
struct Law {
  std::string formula;
  /// The result is multiplied by this power of the unit.
  int power;
  /// How many times the origin is added to it; NaN if moving the origin has no simple effect.
  double origins;
};

struct Change {
  double unit;
  double origin;
};

constexpr std::array changes{Change{1e-180, 0},  Change{1e180, 0}, Change{1e-90, 0},
                             Change{1e90, 0},    Change{1, 1e9},   Change{1e-180, 1e6},
                             Change{1e120, -1e6}};

Overrides overrides_for(const Change& change) {
  return {fmt::format("unit={}", change.unit), fmt::format("origin={}", change.origin)};
}

void expect_law(const Law& law, const Change& change, const Numbers& plain, const Numbers& changed,
                double tolerance) {
  const double factor = std::pow(change.unit, law.power);
  if (!std::isnormal(factor) || (change.origin != 0 && std::isnan(law.origins))) return;
  ASSERT_EQ(plain.size(), changed.size());
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const double moved = change.origin != 0 ? law.origins * change.origin : 0;
    EXPECT_NEAR(changed[i] / factor - moved, plain[i],
                (tolerance + 1e-14 * std::fabs(change.origin)) * (1 + std::fabs(plain[i])))
        << law.formula << " in unit " << change.unit << " from " << change.origin;
  }
}

TEST(Units, DoNotChangeWhatArrayFunctionsGive) {
  const std::vector<Law> laws{{"sum(v)", 1, 7},        {"mean(v)", 1, 1},
                              {"var(v)", 2, 0},        {"sd(v)", 1, 0},
                              {"min(v)", 1, 1},        {"max(v)", 1, 1},
                              {"median(v)", 1, 1},     {"sort(v)", 1, 1},
                              {"order(v)", 0, 0},      {"rank(v)", 0, 0},
                              {"diff(v)", 1, 0},       {"cumsum(v)", 1, NAN},
                              {"norm(v)", 1, NAN},     {"normalize(v)", 0, NAN},
                              {"corr(v, w)", 0, 0},    {"corr(v, 1..7)", 0, 0},
                              {"sd(v[m])", 1, 0},      {"mean(v[m])", 1, 1},
                              {"median(v[m])", 1, 1},  {"corr(v[m], w[m])", 0, 0},
                              {"sd(M)", 1, 0},         {"corr(M, v)", 0, 0},
                              {"norm(M)", 1, NAN},     {"cov(M)", 2, 0},
                              {"hypot(v, w)", 1, NAN}, {"sd(c)", 1, 0},
                              {"norm(c)", 1, NAN},     {"corr(c, c[p])", 0, 0},
                              {"sd(c[m])", 1, 0},      {"corr(c, w)", 0, 0}};
  std::string yaml =
      "data:\n  unit: 1\n  origin: 0\n  c: unit*(origin + sin(1..7))\ninputs:\n  a: uniform(1, 4, "
      "size=7)\n"
      "  b: normal(size=7)\n  p: shuffle(0..6)\nmodel:\n  v: unit*(origin + a)\n  w: unit*(origin "
      "+ b)\n"
      "  m: p < 4\n  M: transpose([v, w])\n";
  for (std::size_t k = 0; k < laws.size(); ++k)
    yaml += fmt::format("  f{}: {}\n", k, laws[k].formula);
  auto plain = sampled(yaml, 0, 20);
  for (const Change& change : changes) {
    auto changed = sampled(yaml, 0, 20, overrides_for(change));
    for (std::size_t k = 0; k < laws.size(); ++k) {
      const std::string name = fmt::format("f{}", k);
      expect_law(laws[k], change, plain[name], changed[name], 1e-12);
    }
  }
}

class UnitsOfReducers : public testing::TestWithParam<const char*> {};

TEST_P(UnitsOfReducers, DoNotChangeEstimatesOrTheirErrors) {
  const std::string yaml = fmt::format(
      "sampler: {}\nsamples: 2^12\ndata:\n  unit: 1\n  origin: 0\ninputs:\n  a: normal()\n  b: "
      "uniform()\n"
      "model:\n  x: unit*(origin + a + b)\n  y: unit*(origin + a)\noutputs:\n  mean: mean(x)\n  "
      "sd: sd(x)\n"
      "  var: var(x)\n  corr: corr(x, y)\n  sharp: mean(x, control=y, control_mean=unit*origin)\n"
      "  part: mean(x, where=b < 0.1)\n  q: quantile(x, 0.9)\n  tail: shortfall(x, 0.9)\n"
      "  short: shortest_interval(x, 0.5)\n  least: min(x)\n  best: top(x, 2)\n  s: "
      "sensitivity(x)\n"
      "  p: pvalue(x, observed=unit*origin)\n  h: histogram(x, bins=4, range=unit*(origin + [-2, "
      "2]))\n",
      GetParam());
  const std::vector<Law> exact{
      {"mean.value", 1, 1},        {"mean.std_error", 1, 0}, {"sd.value", 1, 0},
      {"sd.std_error", 1, 0},      {"var.value", 2, 0},      {"var.std_error", 2, 0},
      {"corr.value", 0, 0},        {"corr.std_error", 0, 0}, {"sharp.value", 1, 1},
      {"sharp.std_error", 1, 0},   {"part.value", 1, 1},     {"part.std_error", 1, 0},
      {"least.value", 1, 1},       {"best.value", 1, 1},     {"s.first", 0, 0},
      {"s.total_std_error", 0, 0}, {"p.hits", 0, 0},         {"h.counts", 0, 0}};
  // Bins lie differently in another unit, and move these by up to their width.
  const std::vector<Law> binned{
      {"q.value", 1, 1}, {"q.std_error", 1, 0}, {"tail.value", 1, 1}, {"tail.std_error", 1, 0}};
  const Ran plain(yaml);
  for (const Change& change : changes) {
    const Ran changed(yaml, overrides_for(change));
    for (const Law& law : exact)
      expect_law(law, change, plain.all(law.formula), changed.all(law.formula), 1e-12);
    for (const Law& law : binned)
      expect_law(law, change, plain.all(law.formula), changed.all(law.formula), 1e-3);
    const auto width = [](const Ran& ran) {
      return Numbers{ran.all("short.value")[1] - ran["short.value"]};
    };
    expect_law({"short", 1, 0}, change, width(plain), width(changed), 2e-3);
    // A variance that no double can hold is unknown, and not 0.
    EXPECT_EQ(changed.warnings("var").empty(), std::isnormal(change.unit * change.unit));
    EXPECT_EQ(changed.warnings("sd") + changed.warnings("mean"), "");
  }
}

INSTANTIATE_TEST_SUITE_P(Samplers, UnitsOfReducers, testing::Values("philox", "sobol"),
                         [](const auto& info) { return std::string(info.param); });

TEST(Units, OfCorrelatedNormalsMayDifferByItem) {
  const std::string yaml =
      "data:\n  s: [1, 1, 1]\ninputs:\n  v: mvnormal([0, 0, 0], column(s)*s*[[1, 0.3, 0.2], [0.3, "
      "1, 0.5], "
      "[0.2, 0.5, 1]])\nmodel:\n  w: v/s\n";
  EXPECT_THAT(sampled(yaml, 0, 8, {"s=[1e-100, 1, 1e120]"})["w"],
              Pointwise(DoubleNear(1e-12), sampled(yaml, 0, 8)["w"]));
  const Ran ran(
      "sampler: sobol\nsamples: 2^14\ndata:\n  t: [1e-30, 1, 1e30]\ninputs:\n  W: brownian(t, "
      "method=pca)\n"
      "outputs:\n  v: var(W/sqrt(t))\n");
  EXPECT_THAT(ran.all("v.value"), testing::Each(DoubleNear(1, 0.01)));
}

TEST(Units, OfColumnsAndEquationsDoNotChangeASolution) {
  auto values = sampled(
      "data:\n  t: 1.7e9 + 60*(0..2)\n  y: 2000 + (0..9)\n  k: 0..9\n"
      "  line: solve(transpose([1 + 0*t, t]), [5, 11, 17])\n"
      "  cubic: solve(transpose([1 + 0*y, y, y^2, y^3]), k^3 - 4*k)\n"
      "  columns: solve([[1e-150, 1e150], [2e-150, 1e150], [3e-150, 1e150]], [3, 5, 7])*[1e-150, "
      "1e150]\n"
      "  rows: solve([[1e-30, 2e-30], [3, 1]], [5e-30, 5])\n"
      "  singular: solve([[1, 2], [2, 4], [3, 6]], [5, 10, 15])\n  wide: solve([[3, 4]], [25])\n"
      "inputs:\n  u: uniform()\nmodel:\n  leading: \"[line[1], cubic[3]]\"\n"
      "  rest: flatten([columns, rows, singular, wide])\n",
      0, 1);
  EXPECT_THAT(values["leading"], Pointwise(DoubleNear(1e-9), Numbers{0.1, 1}));
  EXPECT_THAT(values["rest"], Pointwise(DoubleNear(1e-14), Numbers{2, 1, 1, 2, 1, 2, 3, 4}));
}

TEST(Variance, OfEqualValuesIsExactlyZero) {
  const std::string yaml =
      "data:\n  c: 0.1 + 0*(1..7)\ninputs:\n  u: uniform()\n  g: shuffle(1..7 <= 3)\n  r: "
      "resample(c)\nmodel:\n"
      "  v: u + 0*c\n  all: \"[var(c), var(v), sd(v), var(r), var(c[g]), var(v[g]), mean(c[g]) - "
      "0.1, "
      "mean(r) - 0.1, cov(transpose([v, c]))[0, 0]]\"\n";
  EXPECT_THAT(sampled(yaml, 0, 50)["all"], testing::Each(0));
}

TEST(Correlation, NearOneKeepsItsErrorBar) {
  // For normals the standard error is (1 - r^2)/sqrt(n), and a control leaves the noise alone.
  const Ran ran(
      "samples: 2^14\ninputs:\n  z: normal()\n  w: normal()\noutputs:\n  r: corr(z, z + 1e-6*w)\n"
      "  sharp: mean(z + 1e-10*w, control=z, control_mean=0)\n");
  EXPECT_TRUE(ran.covers("r", 1 - 0.5e-12, 1e-13));
  EXPECT_NEAR(ran["r.std_error"] * 128 / 1e-12, 1, 0.1);
  EXPECT_NEAR(ran["sharp.std_error"] * 128 / 1e-10, 1, 0.1);
}

}  // namespace
}  // namespace tombola::test
