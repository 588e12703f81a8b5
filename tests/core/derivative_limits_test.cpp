// Where derivative() must refuse or warn, and where it must not.
#include <cmath>

#include "core/support/text.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

using testing::IsNan;

TEST(Derivatives, AreRefusedWhereTheParameterMovesAJump) {
  const auto error_for = [](const std::string& output, const std::string& more = "") {
    return error_of("data: {a: 2, xs: [0, 1, 1, 2]}\ninputs:\n  x: normal()\n" + more +
                    "outputs:\n  d: derivative(" + output + ", a)\n");
  };
  for (const std::string output :
       {"probability(x > a)", "mean(where(x > a, x, 0))", "mean(floor(a*x))", "mean(x % a)",
        "mean(sign(x - a))", "mean(x, where=x > a)", "mean(argmax([x, a]))", "mean(rank([x, a]))",
        "mean(sum([x, 1][[x, a] > 0]))", "mean(xs[a]*x)", "mean(0^max(x - a, 0))",
        "mean(x*(a >= 2))", "mean(x*floor(a))", "mean(atan2(x - a, -1))", "mean(x)*(mean(x) > a)",
        "mean(interp(a*x, xs, [0, 0, 1, 1]))", "mean(root(r, where(r > x, 1, -1) + a/9, -9, 9))",
        "mean(integral(t, t < a + x, -9, 9))"}) {
    EXPECT_THAT(error_for(output), HasSubstr("'a' moves a jump here")) << output;
    EXPECT_THAT(error_for(output), HasSubstr("step="));
  }
  for (const auto& [more, cause] : std::vector<std::pair<std::string, std::string>>{
           {"  y: poisson(a)\n", ":4:"},
           {"  y: bernoulli(a/4)\n", "moves a jump"},
           {"  y: integers(0, a)\n", "step="},
           {"  y: choice([1, 2], weights=[1, a])\n", "moves a jump"},
           {"  y: choice([a, 2])\n", "which values are equal"},
           {"  y: normal(size=a)\n", "'a' sets size here"},
           {"  y: multinomial(5, [a, 1]/(a + 1))\n", "of multinomial here"},
           {"model:\n  w:\n    start: {s: 0}\n    repeat: {s: s + uniform()}\n    until: s > a\n  "
            "y: w.s\n",
            "moves a jump"},
           {"model:\n  w:\n    start: {s: 0}\n    repeat: {s: s + uniform()}\n    steps: a\n  y: "
            "w.s\n",
            "'a' sets steps"},
           {"model:\n  y: sum(xs[xs >= a])*x\n", "the selection"}}) {
    EXPECT_THAT(error_for("mean(y)", more), HasSubstr(cause)) << more;
  }
  EXPECT_THAT(error_for("quantile(a*x, 0.9)"), HasSubstr("step="));
  EXPECT_THAT(error_for("derivative(mean(a*a*x), a)"), HasSubstr("step="));
  EXPECT_THAT(error_of("sampler: all\ndata: {p: 0.5}\ninputs:\n  b: bernoulli(p)\noutputs:\n  d: "
                       "derivative(mean(2*b), p)\n"),
              HasSubstr("the probabilities of the cases"));
}

TEST(Derivatives, AreNotGivenOnAKinkOrAtTheEdgeOfValidity) {
  const Ran ran(
      "samples: 4096\ninvalid: skip\ndata: {q: 3, w: [3, 1], clear: 3.5}\ninputs:\n  d: "
      "poisson(3)\n  u: uniform(0, 9)\noutputs:\n"
      "  kink: derivative(mean(min(d, q)), q)\n  kinks: derivative(mean(min(d, w[0])*w[1]), w)\n"
      "  knot: derivative(mean(interp(d + q, [0, 4, 99], [0, 1, 0])), q)\n  edge: "
      "derivative(mean((u - q)*sqrt(u - q)), q)\n"
      "  fine: derivative(mean(min(d, clear)*(clear > 1)), clear)\n");
  for (const std::string name : {"kink", "kinks", "knot", "edge"}) {
    EXPECT_THAT(ran[name + ".value"], IsNan()) << name;
    EXPECT_THAT(ran.warnings(name), HasSubstr("use step="));
  }
  EXPECT_TRUE(ran.covers("fine", 1 - 13 * std::exp(-3), 0.01));
}

TEST(Derivatives, AreNotGivenWhereAJumpOrAKinkIsWrittenWithoutAComparison) {
  const std::vector<std::string> outputs{
      "mean(atan(1/(z - a)))",           "mean(a*z^2 + abs(z - a)/(z - a))",
      "mean(atan(tan(9*a*normcdf(z))))", "mean(sort([k, 10*a])[0])",
      "mean(cummax([k, 10*a, 1])[-1])",  "mean(min(k*0.1, a))"};
  std::string yaml =
      "samples: 4096\ndata: {a: 0.3, w: [0, 2]}\ninputs:\n  z: normal()\n  k: "
      "poisson(3)\noutputs:\n"
      "  singular: derivative(mean(det([[w[0], z], [0, w[1]]]) + sum(w)*z^2), w)\n";
  for (std::size_t k = 0; k < outputs.size(); ++k)
    yaml += fmt::format("  d{}: derivative({}, a)\n", k, outputs[k]);
  for (const Result& result : Ran(yaml).outcome.outputs) {
    EXPECT_THAT(result["value"].number(), IsNan()) << result.name;
    EXPECT_THAT(joined(result.warnings), HasSubstr("use step="));
  }
}

TEST(Derivatives, AreGivenWithoutAWarningWhereAllIsSmooth) {
  const Ran ran(
      "sampler: sobol\nsamples: 2^14\ndata: {a: 0, w: [1, 2]}\ninputs:\n  z: normal()\n  u: "
      "uniform()\noutputs:\n"
      "  empty: derivative(mean(integral(x, exp(x)*u, 0, a)), a)\n  ratio: derivative(mean(1/(9 + "
      "a + z)), a)\n"
      "  density: derivative(mean(pdf(lognormal(0, 1), 1 + a + u)), a)\n  jacobian: "
      "derivative(mean(exp(w*z/5)), w)\n");
  EXPECT_NEAR(ran["empty.value"], 0.5, 1e-4);
  EXPECT_NEAR(ran["ratio.value"], -(1 + 3 / 81.0 + 15 / 6561.0 + 105 / 531441.0) / 81, 2e-6);
  EXPECT_TRUE(ran.covers(
      "density", (std::exp(-std::pow(std::log(2), 2) / 2) / 2 - 1) / std::sqrt(2 * M_PI), 1e-4));
  EXPECT_THAT(ran.all("jacobian.value"), Pointwise(DoubleNear(1e-3), {std::exp(0.02) / 25, 0.0, 0.0,
                                                                      2 * std::exp(0.08) / 25}));
  for (const Result& result : ran.outcome.outputs)
    EXPECT_EQ(joined(result.warnings), "") << result.name;
}

TEST(Derivatives, NameWhatIsWrongWithTheirArguments) {
  for (const auto& [call, cause] : std::vector<std::pair<std::string, std::string>>{
           {"mean(x), x", "'x' is not in data"},
           {"mean(x), sigm", "did you mean 'sigma'"},
           {"mean(x), M", "finite number or a vector"},
           {"mean(x), sigma, step=0", "above 0"},
           {"mean(x), sigma, step=2", "but sd is -1"},
           {"max(x), sigma, step=0.1", "no error bar"},
           {"mean(x), n, step=1", "changes the shape of 'x'"},
           {"mean(x), sigma, step=1e-20", "lost in the rounding"}}) {
    EXPECT_THAT(error_of("data: {sigma: 1, n: 2, M: eye(2)}\ninputs:\n  x: normal(0, sigma, "
                         "size=n)\noutputs:\n  d: derivative(" +
                         call + ")\n"),
                HasSubstr(cause));
  }
}

}  // namespace
}  // namespace tombola::test
