// The header-only pieces.
#include "tests/library/pieces.hpp"

#include <algorithm>
#include <numeric>

#include "tests/support.hpp"

namespace tombola::test {
namespace {

TEST(Library, PlainPointsAreThePublishedOnes) {
  const Halton halton(3);
  EXPECT_EQ(halton.points()(6, 0), 0.375);
  EXPECT_DOUBLE_EQ(halton.points()(5, 1), 7.0 / 9);
  EXPECT_DOUBLE_EQ(halton.points()(7, 2), 11.0 / 25);
  const Sobol sobol(3);
  EXPECT_THAT((Numbers{sobol.points()(4, 0), sobol.points()(4, 1), sobol.points()(4, 2)}),
              ElementsAre(0.375, 0.375, 0.625));
  EXPECT_THROW(Halton(0), std::invalid_argument);
  EXPECT_THROW(Sobol(3668), std::invalid_argument);
}

TEST(Library, GivesWhatAnExperimentDraws) {
  const std::string yaml =
      "seed: 5\nreplicates: 1\ninputs:\n  p: bijection(n)\n  u: uniform(size=3)\ndata:\n  n: 50\n";
  const auto expect_same = [&](const std::string& sampler, const auto& view) {
    const Numbers drawn = sampled(yaml, 1000, 1, {"sampler=" + sampler})["u"];
    EXPECT_THAT(drawn, ElementsAre(view(1000, 0), view(1000, 1), view(1000, 2))) << sampler;
  };
  expect_same("halton", Halton(3, 5).points());
  expect_same("sobol", Sobol(3, 5).points());
  expect_same("philox", PhiloxPoints{3, 5});
  for (const u64 n : {9, 50}) {
    const Numbers drawn = sampled(yaml, 1000, 1, {fmt::format("n={}", n)})["p"];
    for (u64 i = 0; i < n; ++i) EXPECT_EQ(drawn[i], Bijection(n, 5, 1000)(i));
  }
}

TEST(Library, InverseUndoesABijection) {
  for (const u64 n : {1UL, 2UL, 16UL, 17UL, 255UL, 1000UL, 70'001UL, (1UL << 53) - 5}) {
    for (u64 seed = 0; seed < 4; ++seed) {
      const Bijection bijection(n, seed);
      for (u64 k = 0; k < std::min<u64>(n, 2000); ++k) {
        ASSERT_EQ(bijection(bijection.inverse(k)), k);
        ASSERT_EQ(bijection.inverse(bijection(n - 1 - k)), n - 1 - k);
      }
    }
  }
}

TEST(Library, HashIsUniformWhereARemainderWouldNotBe) {
  constexpr u64 third = 1UL << 62;
  Numbers counts(9);
  for (u64 key = 0; key < 90'000; ++key) {
    const u64 hash = hash_below(key, 3 * third);
    ++counts.at(hash / third * 3 + hash % 3);
  }
  EXPECT_TRUE(is_uniform(counts, 9));
}

TEST(Library, RanksFollowLexicographicOrder) {
  std::vector<int> expected(7);
  std::vector<int> found(7);
  std::iota(expected.begin(), expected.end(), 0);
  for (u64 rank = 0; rank < 5040; ++rank, std::ranges::next_permutation(expected)) {
    unrank_permutation(rank, 7, found.data());
    ASSERT_EQ(found, expected);
  }
  EXPECT_EQ(count_compositions(5000, 4), 20'858'342'501);
  // 67 choose 33 is below 2^64, and 68 choose 34 is not.
  EXPECT_EQ(count_compositions(33, 35), 14'226'520'737'620'288'370UL);
  EXPECT_EQ(count_compositions(34, 35), 0);
  unrank_composition(20'858'342'500, 5000, 4, found.data());
  EXPECT_THAT(std::span(found).first(4), ElementsAre(5000, 0, 0, 0));
  EXPECT_FALSE(next_composition(4, found.data()));
}

TEST(Library, BadBinsAreRefused) {
  EXPECT_THROW(WholeBins(0), std::invalid_argument);
  EXPECT_THROW(EvenBins((1 << 26) + 1, 0, 1), std::invalid_argument);
  EXPECT_THROW(EvenBins(10, 1, 1), std::invalid_argument);
  EXPECT_THROW(EvenBins(10, 0, INFINITY), std::invalid_argument);
  EXPECT_THROW(EvenBins(1000, 1e15, 1e15 + 1), std::invalid_argument);
}

#if defined(TOMBOLA_DEVICE_CALLS)
TEST(Library, KernelsGetWhatTheHostGets) {
  if (!has_gpu()) GTEST_SKIP() << "no GPU";
  const Halton halton(3, 1);
  const Sobol sobol(3, 1);
  std::vector<u64> expected(3000 * piece_words);
  for (u64 k = 0; k < 3000; ++k)
    use_each_piece(halton.points(), sobol.points(), k, &expected[k * piece_words]);
  EXPECT_TRUE(DeviceCalls::pieces(halton, sobol, 3000) == expected);
}
#endif

}  // namespace
}  // namespace tombola::test
