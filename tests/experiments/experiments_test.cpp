// The plugins in experiments/, against known answers.
#include <cmath>

#include "tests/support.hpp"

namespace tombola::test {
namespace {

TEST(Lattice, IsAShiftedKorobovLattice) {
  const Numbers x =
      sampled(example("lattice"), 0, 8, {"sampler=lattice(a=3, fold=false)", "replicates=1"})["x"];
  const std::array mirrored{0, 4, 2, 6, 1, 5, 3, 7};
  for (int i = 0; i < 8; ++i) {
    for (int d = 0, power = 1; d < 6; ++d, power *= 3)
      EXPECT_EQ(std::fmod(x[6 * i + d] - x[d] + 1, 1), mirrored[i] * power % 8 / 8.0);
  }
}

TEST(Lattice, IntegratesASmoothFunctionFarBetterThanChance) {
  double truth = 1;
  for (int k = 1; k <= 6; ++k) truth *= k * std::expm1(1.0 / k);
  // Pseudo-random points would have an error of 0.0025.
  EXPECT_TRUE(Ran(example("lattice")).covers("integral", truth, 2e-5));
}

TEST(Photons, MatchVanDeHulstsSlab) {
  const Ran ran(example("photons"), {"cosine=1"});
  EXPECT_TRUE(ran.covers("reflected", 0.09739, 3e-4));
  EXPECT_TRUE(ran.covers("transmitted", 0.66096, 4e-4));
}

TEST(Photons, GiveEachLayerATrueErrorBar) {
  // Without scattering a layer's tally is 1 with Beer and Lambert's probability, and else 0.
  const Ran ran(example("photons"), {"cosine=1", "albedo=0"});
  for (int k = 0; k < 10; ++k) {
    const double p = std::exp(-0.2 * k) - std::exp(-0.2 * (k + 1));
    const double error = std::sqrt(p * (1 - p) / 0x1p20);
    EXPECT_NEAR(ran.all("absorbed.value")[k], p, 5 * error);
    EXPECT_NEAR(ran.all("absorbed.std_error")[k], error, 0.02 * error);
  }
}

TEST(Insurance, HasACompoundPoissonsMoments) {
  const Ran ran(example("insurance"));
  EXPECT_TRUE(ran.covers("expected", 12 * std::exp(8.5), 30));
  EXPECT_TRUE(ran.covers("volatility", std::sqrt(12 * std::exp(18)), 100));
  const double beyond = std::erfc((std::log(50'000) - 8) / std::sqrt(2)) / 2;
  EXPECT_TRUE(ran.covers("large_claim", -std::expm1(-12 * beyond), 2e-4));
}

}  // namespace
}  // namespace tombola::test
