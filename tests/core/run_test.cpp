#include <cmath>
#include <numbers>

#include "core/backend/cuda/cuda.hpp"
#include "core/run/pilot.hpp"
#include "core/run/simulation.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

TEST(Run, GivesTheSameBitsForAnyNumberOfThreads) {
  const std::string file = source("tests/every-output.yaml");
  EXPECT_EQ(Ran(file, {"samples=300_001"}, 1).digits(), Ran(file, {"samples=300_001"}, 5).digits());
}

TEST(Run, CompilesNothingAnewForASeedACountOrANumberInData) {
  const Ran first(example("asian"), {"samples=1024"});
  const Ran second(example("asian"), {"samples=2048", "seed=5", "K=110.5"});
  EXPECT_FALSE(second.outcome.compiled);
  EXPECT_LT(second["price.value"], first["price.value"]);
}

TEST(Run, StopsOnAnErrorOnlyOnceItCanBeTrusted) {
  const std::string yaml =
      "samples: 2^22\nstop:\n  error: 0.01\ninputs:\n  z: normal()\nmodel:\n  y: z\noutputs:\n  p: "
      "probability(y > 1)\n"
      "  fixed: mean([1, z])\n";
  EXPECT_EQ(Ran(yaml).outcome.stopped_by, "error");
  const Ran no_hits(yaml, {"y=z - 9"});
  EXPECT_EQ(no_hits.outcome.stopped_by, "samples");
  EXPECT_THAT(no_hits.outcome.warnings, ElementsAre(HasSubstr("'p'")));
  EXPECT_EQ(Ran(yaml, {"sampler=sobol", "y=z + 1"}).outcome.stopped_by, "samples")
      << "its replicates agree exactly";
}

TEST(Run, SharesLongSamplesAndStoresLargeOnes) {
  const std::string yaml =
      "samples: 400\ndata:\n  x: 0..99_999\ninputs:\n  y: shuffle(x)\noutputs:\n  r: sd(corr(x, "
      "y))\n"
      "  kept: probability(sum(y^2) == sum(x^2))\n";
  for (const Overrides& overrides : {Overrides{}, {"y=bijection(len(x))"}}) {
    const Ran ran(yaml, overrides);
    EXPECT_TRUE(ran.covers("r", 1 / std::sqrt(99'999), 2e-4));
    EXPECT_EQ(ran["kept.hits"], 400);
  }
}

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

struct Known {
  std::string example;
  std::string output;
  double truth;
  double tolerance;
};

TEST(Examples, GiveThePublishedAnswers) {
  // Heston's is from his closed form, with room for the bias of 100 Euler steps.
  for (const auto& [name, output, truth, tolerance] :
       std::vector<Known>{{"borehole", "average.value", 77.651316, 2e-4},
                          {"asian", "price.value", 5.8368476, 6e-5},
                          {"ishigami", "indices.first", 0.3139052, 1e-3},
                          {"mass-calibration", "uncertainty.value", 0.0754797, 2e-6},
                          {"mendel", "by_probability.value", 0.938222025, 2e-9},
                          {"darwin", "p.hits", 863, 0},
                          {"two-sample", "heavier.value", 4465.0 / 184756, 3e-4},
                          {"three-groups", "p.value", 0.01678315, 2e-4},
                          {"paired", "p.value", 4.0 / 1024, 3e-4},
                          {"bootstrap", "of_mean.value", std::sqrt(0.13616), 2e-3},
                          {"credit", "expected.value", 7.5, 0.01},
                          {"heston", "price.value", 9.2425, 0.04}}) {
    EXPECT_NEAR(Ran(example(name))[output], truth, tolerance) << name;
  }
}

TEST(Examples, ThatAreFiniteAgreeWhenSampledAndEnumerated) {
  for (const auto& [name, output] : {std::pair("blocked", "p"), {"mantel", "mantel"}}) {
    EXPECT_TRUE(Ran(example(name))
                    .covers(output,
                            Ran(example(name), {"sampler=all"})[output + std::string(".value")],
                            1e-3));
  }
}

TEST(Examples, AllCompileForAGpu) {
  if (!nvrtc_version()) GTEST_SKIP() << "there is no NVRTC";
  std::vector<Path> files{source("tests/every-output.yaml")};
  for (const auto& entry : std::filesystem::directory_iterator(source("configs"))) {
    if (entry.path().extension() == ".yaml") files.push_back(entry.path());
  }
  for (const Path& file : files) {
    const auto plan = make_plan(read_experiment(file));
    EXPECT_THAT(compile_for_gpu(main_program(*plan).unit, {90, 58112}).first,
                testing::StartsWith("\177ELF"))
        << file;
  }
}

TEST(Gpu, DrawsTheSameCoordinatesAndArrangementsAsTheCpu) {
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU";
  const std::string yaml =
      "inputs:\n  u: uniform(size=20)\n  a: shuffle(0..1023)\n  b: shuffle((0..99) % 3)\n  c: "
      "shuffle(0..20, within=(0..20) % 4)\n"
      "  d: bijection(1000)\n  e: bijection(7)\n  f: signs(40)\n  g: resample(0..49)\n  h: "
      "composition(20, 5)\n";
  for (const std::string sampler : {"philox", "halton", "sobol", "latin"}) {
    EXPECT_TRUE(sampled(yaml, 123'456, 3000, {"sampler=" + sampler}, "gpu") ==
                sampled(yaml, 123'456, 3000, {"sampler=" + sampler}, "cpu"))
        << sampler;
  }
}

TEST(Gpu, RunsCurandsGenerators) {
  if (device() != "gpu") GTEST_SKIP() << "the tests are not running on a GPU";
  for (const std::string generator : {"xorwow", "mrg32k3a"}) {
    EXPECT_TRUE(
        Ran(example("borehole"), {"samples=2^18", "sampler=curand(generator=" + generator + ")"})
            .covers("average", 77.651316, 0.1));
  }
}

}  // namespace
}  // namespace tombola::test
