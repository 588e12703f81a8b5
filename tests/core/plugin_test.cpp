#include "tests/support.hpp"

namespace tombola::test {
namespace {

TEST(Plugins, ASamplerAndAFunctionLoadFromOutside) {
  const Ran ran(
      "plugins: [../experiments/lattice.hpp, plugins/walk.hpp]\nsampler: lattice\nsamples: "
      "2^18\ninputs:\n  x: "
      "uniform()\n  y: uniform()\n"
      "model:\n  w: walk([-2, 3])\noutputs:\n  area: mean(x*y)\n  steps: mean(w.steps)\n  down: "
      "mean(w.ends[0])\n");
  EXPECT_TRUE(ran.covers("area", 0.25, 5e-5));
  EXPECT_TRUE(ran.covers("steps", 6, 0.02));
  EXPECT_TRUE(ran.covers("down", 0.6, 0.002));
}

TEST(Plugins, AVectorInputTakesItsItemsBeforeItsParameters) {
  const Ran ran(
      "plugins: [plugins/ladder.hpp]\nsampler: sobol\ninputs:\n  x: ladder(3)\noutputs:\n  m: "
      "mean(x)\n");
  EXPECT_THAT(ran.all("m.value"), Pointwise(DoubleNear(1e-6), Numbers{0.5, 1, 1.5}));
}

TEST(Plugins, ACopyOfABuiltInGivesTheSameBitsUnderItsOwnNameOrAnother) {
  Shell shell;
  const std::string expected = Ran(example("borehole"), {"samples=1e5"}).digits();
  for (const std::string name : {"halton", "copy"}) {
    ASSERT_EQ(shell(fmt::format("sed s/halton/{}/g {} > plugin.hpp", name,
                                source("samplers/sequences/halton.hpp").string())),
              0);
    EXPECT_EQ(Ran(example("borehole"), {"samples=1e5", "sampler=" + name,
                                        "plugins=" + shell.path("plugin.hpp").string()})
                  .digits(),
              expected);
  }
}

TEST(Plugins, ARandomFunctionDrawsOnceForEachCallAndStep) {
  const Ran ran(
      "plugins: [plugins/walk.hpp]\nsamples: 2^16\ninputs:\n  u: uniform()\nmodel:\n"
      "  tosses: each(t, 4, walk([-1, 1]).ends[0])\n"
      "  nested: each(t, 3, sum(each(t, 2, walk([-1, 1]).ends[0])))\n"
      "outputs:\n  tosses: var(sum(tosses))\n  nested: var(sum(nested))\n"
      "  between: probability(2 < walk([-2, 2]).steps < 6)\n");
  EXPECT_TRUE(ran.covers("tosses", 4 * 0.25, 0.01));
  EXPECT_TRUE(ran.covers("nested", 6 * 0.25, 0.01));
  EXPECT_TRUE(ran.covers("between", 0.25, 0.002)) << "it ends at step 4 one time in four";
}

TEST(Plugins, ASamplersOwnStreamsAreNoArrangements) {
  Shell shell;
  ASSERT_EQ(shell("tombola new sampler mirrored"), 0);
  const Ran ran(
      "sampler: mirrored\nsamples: 4096\nreplicates: 4096\ninputs:\n  c: composition(1000, 2)\n"
      "  u: uniform(size=4)\noutputs:\n  product: mean((c[0] - 500)*(u - 0.5))\n",
      {"plugins=" + shell.path("mirrored.hpp").string()});
  // With the same bits it would be 83. Its standard error is 1.3.
  EXPECT_THAT(ran.all("product.value"), testing::Each(DoubleNear(0, 7)));
}

}  // namespace
}  // namespace tombola::test
