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

}  // namespace
}  // namespace tombola::test
