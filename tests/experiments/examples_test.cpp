#include <cmath>

#include "core/backend/cuda/cuda.hpp"
#include "core/run/simulation.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

struct Known {
  std::string example;
  std::string output;
  double truth;
  double tolerance;
};

TEST(Examples, GiveTheKnownAnswers) {
  // Heston's is from his closed form, with room for the bias of 100 Euler steps. The truss's
  // is by virtual work. The last four are from numpy and scipy: two by quadrature, one by brute force, and Welch's t.
  for (const auto& [name, output, truth, tolerance] :
       std::vector<Known>{{"borehole", "average.value", 77.651316, 2e-4},
                          {"asian", "price.value", 5.8368476, 6e-5},
                          {"greeks", "theta.value", -6.414028, 1e-3},
                          {"newsvendor", "most.value", 522.731060, 0.01},
                          {"rare-tie", "failure.value", 3.9564026e-9, 6e-11},
                          {"rare-defaults", "collapse.value", 1.1088862e-10, 1e-11},
                          {"ishigami", "indices.first", 0.3139052, 1e-3},
                          {"mass-calibration", "uncertainty.value", 0.0754797, 2e-6},
                          {"mendel", "by_probability.value", 0.938222025, 2e-9},
                          {"truss", "sag.value", 6.7966338, 3e-4},
                          {"ruin", "ruin.value", std::exp(-2 / 1.2) / 1.2, 3e-3},
                          {"queue", "wait.value", 4.0 / 9, 4e-3},
                          // By recursion over the states, and by simulation in numpy.
                          {"gillespie", "size.value", 38.343187, 0.3},
                          {"crack", "life.value", 394.95, 3},
                          {"autocallable", "price.value", 0.957081, 4e-4},
                          {"logistic-power", "power.value", 0.7579, 0.008},
                          {"contingency", "fisher.value", 0.782684939, 2e-3},
                          {"log-rank", "p.observed", -10.250500948, 1e-8},
                          {"log-rank", "p.value", 2 * 7029660 / 538257874440.0, 7e-6},
                          {"cluster-bootstrap", "rate.value", 0.334146, 5e-4},
                          {"sir", "spared.value", 116.645017, 0.01},
                          {"darwin", "p.hits", 863, 0},
                          {"two-sample", "heavier.value", 4465.0 / 184756, 3e-4},
                          {"three-groups", "p.value", 0.01678315, 2e-4},
                          {"paired", "p.value", 4.0 / 1024, 3e-4},
                          {"bootstrap", "of_mean.value", std::sqrt(0.13616), 2e-3},
                          {"credit", "expected.value", 7.5, 0.01},
                          {"heston", "price.value", 9.2425, 0.04},
                          {"epidemic", "ever_ill.value", 0.871613006, 1e-5},
                          {"reliability", "failure.value", 6.723576e-5, 4e-6},
                          {"portfolio", "best.value", 0.5676051330368426, 1e-13},
                          {"max-t", "adjusted.observed", 6.433011696060124, 1e-11}}) {
    EXPECT_NEAR(Ran(example(name))[output], truth, tolerance) << name;
  }
}

TEST(Examples, ThatAreFiniteAgreeWhenSampledAndEnumerated) {
  // The shares are by brute force in numpy.
  for (const auto& [name, output, share] :
       {std::tuple("blocked", "p", 156.0 / 7776), {"mantel", "mantel", 519.0 / 40320}}) {
    EXPECT_TRUE(Ran(example(name)).covers(output, share, 1e-3));
    EXPECT_DOUBLE_EQ(Ran(example(name), {"sampler=all"})[output + std::string(".value")], share);
  }
}

TEST(Examples, TheRegressionHasNumpysPartialCorrelation) {
  constexpr double r = 0.982250827497133;
  EXPECT_NEAR(Ran(example("regression"), {"samples=1000"})["dose_effect.observed"],
              3 * r / std::sqrt(1 - r * r), 1e-9);
}

TEST(Examples, AllCompileForAGpu) {
  if (!nvrtc_version()) GTEST_SKIP() << "there is no NVRTC";
  std::vector<Path> files{source("tests/every-output.yaml")};
  for (const auto& entry : std::filesystem::directory_iterator(source("configs"))) {
    if (entry.path().extension() == ".yaml") files.push_back(entry.path());
  }
  for (const Path& file : files) {
    const auto plan = make_plan(read_experiment(file));
    EXPECT_THAT(compile_for_gpu(make_kernel(*plan, main_program(*plan)).unit, {90, 58112}).first,
                testing::StartsWith("\177ELF"))
        << file;
  }
}

}  // namespace
}  // namespace tombola::test
