// root, integral and differential equations, against closed forms.
#include <cmath>
#include <numbers>

#include "tests/tools/command.hpp"

namespace tombola::test {
namespace {

using std::numbers::pi;
using Known = std::vector<std::pair<std::string, double>>;

/// Each formula is computed on the host, where `one` is data, and in a kernel, where it is an input.
void expect_values(const Known& known, double tolerance) {
  for (const std::string section : {"data", "inputs"}) {
    std::string yaml = section == "data" ? "data: {one: 1}\ninputs: {u: uniform()}\nmodel:\n"
                                         : "inputs: {one: 'uniform(1, 1)'}\nmodel:\n";
    for (std::size_t k = 0; k < known.size(); ++k)
      yaml += fmt::format("  y{}: {}\n", k, known[k].first);
    const auto values = sampled(yaml, 0, 1);
    for (std::size_t k = 0; k < known.size(); ++k) {
      const double truth = known[k].second;
      EXPECT_THAT(values.at(fmt::format("y{}", k))[0],
                  testing::NanSensitiveDoubleNear(
                      truth, std::isnan(truth) ? 0 : tolerance * std::fabs(truth) + 1e-290))
          << known[k].first << " with " << section;
    }
  }
}

TEST(Solvers, FindRootsInAnyUnit) {
  expect_values({{"root(x, x^2 - 2*one, 0, 2)", std::numbers::sqrt2},
                 {"root(x, one*1e-200*(1e150 - x), 1e160, 0)", 1e150},
                 {"root(x, log(x) + 100*one, 0, 1)", std::exp(-100)},
                 {"root(x, (x - one)^3, -5, 70)", 1},
                 {"root(x, x - one, 1, 2)", 1},
                 {"root(x, x^2 - one*[-1, 4, 9], 0, 5)[2]", 3},
                 {"root(r, sum([1, 1]/(1 + r)^(1..2)) - one*[2, 0.75], 0, 9)[1]", 1},
                 {"root(x, x^2 + one, -1, 1)", NAN},
                 {"root(x, one/(x - 0.3), -1, 1)", NAN},
                 {"root(x, sign(x)*sqrt(abs(x) - one), -2, 3)", NAN}},
                1e-12);
}

TEST(Solvers, IntegrateOverKinksSingularitiesAndInfiniteRanges) {
  expect_values(
      {{"integral(x, sin(one*x), pi, 0)", -2},
       {"integral(x, max(x - one/3, 0) + (x > 0.7), 0, 1)", 2.0 / 9 + 0.3},
       {"integral(x, max(x - 0.6*one, 0), 0, 1)", 0.08},
       {"integral(x, max(x - 3*one, 0)*exp(-x), 0, inf)", std::exp(-3)},
       {"integral(z, max(100*exp(0.2*z - 0.02) - 100*one, 0)*exp(-z^2/2), -10, 10)",
        7.9655674554058 * std::sqrt(2 * pi)},
       {"integral(x, one/sqrt(1 - x^2), -1, 1)", pi},
       {"integral(x, log(one*x)*x^-0.5, 0, 1)", -4},
       {"integral(x, one/(1 + x^2), -inf, inf)", pi},
       {"integral(x, exp(one*x)*exp(-x^2/2), -inf, inf)", std::sqrt(2 * pi * std::numbers::e)},
       {"integral(x, exp(x*1e-6*one), -inf, 0)", 1e6},
       {"integral(x, one*x^-1.5, 4, inf)", 1},
       {"integral(t, (t - 1e9)*one, 1e9, 1e9 + 3600)", 3600.0 * 1800},
       {"integral(x, one, 2, 2)", 0},
       {"integral(x, one/x, 0, 1)", NAN},
       {"integral(x, one/x, 1, inf)", NAN},
       {"integral(x, sqrt(x - one), 0, 2)", NAN}},
      1e-9);
}

TEST(Solvers, Nest) {
  expect_values({{"root(b, integral(x, x^2*one, 0, b) - 9, 1, 5)", 3},
                 {"integral(y, integral(x, one*x*y, 0, y), 0, 2)", 2}},
                1e-9);
}

TEST(Solvers, FollowEquationsWithVectorsJumpsAndRest) {
  const auto values = sampled(R"(
inputs:
  one: uniform(1, 1)
model:
  system:
    start: {amounts: [1e-20, 1e20], x: 0, v: 0, dose: 0}
    rates:
      force: one - x
      amounts: -[1, 2]*amounts/10
      x: v
      v: force - 2*v
      dose: where(time < 1.5, one, 0)
    times: [0, 1, 3, 200]
  amounts: system.amounts[2]/[1e-20, 1e20]
  x: system.x
  dose: system.dose
  shifts: {start: {hours: 0}, rates: {hours: one*(time % 24 < 8)}, times: [0, 240]}
  hours: shifts.hours[-1]
)",
                              0, 1);
  EXPECT_THAT(values.at("amounts"), Pointwise(DoubleNear(1e-8), {std::exp(-0.3), std::exp(-0.6)}));
  EXPECT_THAT(values.at("x"),
              Pointwise(DoubleNear(1e-8), {0.0, 1 - 2 * std::exp(-1), 1 - 4 * std::exp(-3), 1.0}));
  EXPECT_NEAR(values.at("hours")[0], 80, 1e-3);
  EXPECT_THAT(values.at("dose"), Pointwise(DoubleNear(1e-5), {0.0, 1.0, 1.5, 1.5}));
}

TEST(Equations, HaveAFixedStartThatNoErrorTargetWaitsFor) {
  const Ran ran(R"(
samples: 2^20
stop: {error: 0.01}
inputs: {u: uniform()}
model:
  flow: {start: {y: 1, v: [2, 3]}, rates: {y: -u*y, v: -u*v}, times: [0, 1]}
outputs: {y: mean(flow.y), v: mean(flow.v)}
)");
  EXPECT_EQ(ran.outcome.stopped_by, "error");
  EXPECT_EQ(ran.warnings("y") + ran.warnings("v"), "");
  EXPECT_THAT(ran.all("y.value"), Pointwise(DoubleNear(0.04), {1.0, 1 - std::exp(-1)}));
}

TEST_F(Command, SaysWhyASolverFailed) {
  shell_.write("a.yaml", R"(
samples: 4
inputs: {u: uniform()}
model:
  flow: {start: {y: 1}, rates: {y: -u*y}, times: [0, 10]}
  z: flow.y[-1]
outputs: {m: mean(z)}
)");
  for (const auto& [change, cause] : std::vector<std::pair<std::string, std::string>>{
           {"flow.rates.y=1e9*u*(cos(time) - y)", "it is stiff"},
           {"flow.rates.y=(1 + u)*y^2", "became infinite or NaN"},
           {"z=root(x, x + u, 1, 2)", "opposite signs"},
           {"z=integral(x, u/x, 0, 1)", "the integral is infinite"}}) {
    EXPECT_EQ(run("a.yaml --set '" + change + "'"), 3) << shell_.err;
    EXPECT_THAT(shell_.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace tombola::test
