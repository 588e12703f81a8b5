#include "tests/support.hpp"
#include "tombola/random.hpp"

#if defined(TOMBOLA_CURAND)
#include <curand.h>
#endif

namespace tombola::test {
namespace {

using testing::Each;

std::string points(const std::string& sampler, int dimensions) {
  return fmt::format("sampler: {}\ninputs:\n  u: uniform(size={})\n", sampler, dimensions);
}

TEST(Philox, GivesTheKnownAnswerOfRandom123) {
  const auto x =
      philox4x32<u32>({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822);
  EXPECT_THAT((std::array{x.a, x.b, x.c, x.d}),
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
}

#if defined(TOMBOLA_CURAND)
TEST(Philox, GivesCurandsBits) {
  constexpr u64 subsequences = 65536;
  std::vector<u32> words(2 * 4 * subsequences);
  curandGenerator_t generator = nullptr;
  ASSERT_EQ(curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10),
            CURAND_STATUS_SUCCESS);
  const std::unique_ptr<curandGenerator_st, decltype(&curandDestroyGenerator)> owner(
      generator, curandDestroyGenerator);
  curandSetPseudoRandomGeneratorSeed(generator, 0x123456789abcdef);
  curandGenerate(generator, words.data(), words.size());
  const Numbers u = sampled(points("philox", 4), 0, subsequences, {"seed=81985529216486895"})["u"];
  for (u64 at = 0; at < u.size(); ++at) {
    const u32* const pair = &words[4 * (at % 4 / 2 * subsequences + at / 4) + 2 * (at % 2)];
    ASSERT_EQ(u[at], static_cast<double>(pair[0] ^ (u64{pair[1]} << 21)) * 0x1p-53 + 0x1p-54) << at;
  }
}

TEST(Sobol, HasCurandsDirectionNumbersInEveryDimension) {
  curandDirectionVectors64_t* directions = nullptr;
  ASSERT_EQ(curandGetDirectionVectors64(&directions, CURAND_DIRECTION_VECTORS_64_JOEKUO6),
            CURAND_STATUS_SUCCESS);
  for (const int bit : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 31, 51}) {
    // The Gray code of 2^(k + 1) - 1 is bit k alone.
    const Numbers u = sampled(points("sobol(scramble=false)", 3667), (u64{2} << bit) - 1, 1)["u"];
    for (std::size_t d = 0; d < u.size(); ++d)
      ASSERT_EQ(u[d], static_cast<double>(directions[d][bit]) * 0x1p-64) << d << " " << bit;
  }
}
#endif

long double radical_inverse(u64 index, u64 base) {
  return index == 0
             ? 0
             : (static_cast<long double>(index % base) + radical_inverse(index / base, base)) /
                   base;
}

TEST(Halton, IsTheRadicalInverseAtAnyIndexAndInAnyBase) {
  const std::array<u64, 5> bases{2, 3, 35, 41, 2147483647};
  for (const u64 start : {0UL, (1UL << 32) - 700, (1UL << 54) - 5, ~0UL - 1499}) {
    const Numbers u = sampled(points("halton(scramble=false, bases=[2, 3, 35, 41, 2147483647])", 5),
                              start, 1500)["u"];
    for (u64 at = 0; at < u.size(); ++at) {
      ASSERT_NEAR(u[at], static_cast<double>(radical_inverse(start + at / 5, bases[at % 5])), 5e-16)
          << start + at / 5;
      ASSERT_LT(u[at], 1);
    }
  }
  EXPECT_EQ(sampled(points("halton(scramble=false, start=3)", 10'000), 1, 1)["u"].back(),
            4.0 / 104729);
}

TEST(Halton, StaysTheRadicalInverseThroughWholeBlocks) {
  constexpr u64 start = 987'654'321;
  constexpr u64 count = 20'000;
  // A few dimensions; more, in tables; and more than the tables hold.
  for (const auto& [dimensions, base] : {std::pair(8, 19), {30, 113}, {1000, 7919}}) {
    const Ran ran(points(fmt::format("halton(scramble=false, start={})", start), dimensions) +
                  fmt::format("samples: {}\noutputs:\n  m: mean(u[1]*u[5]*u[-1])\n", count));
    long double sum = 0;
    for (u64 i = start; i < start + count; ++i)
      sum += radical_inverse(i, 3) * radical_inverse(i, 13) * radical_inverse(i, base);
    EXPECT_NEAR(ran["m.value"], static_cast<double>(sum / count), 1e-14) << dimensions;
  }
}

TEST(QuasiRandomPoints, PutOnePointInEachStratumWhenScrambled) {
  for (const auto& [sampler, n, dimension] : {std::tuple("halton", 3125, 2),
                                              {"halton", 53 * 53, 15},
                                              {"sobol", 4096, 9},
                                              {"latin", 1000, 3}}) {
    const Ran ran(points(sampler, 16) + fmt::format("samples: {0}\nreplicates: 1\noutputs:\n  h: "
                                                    "histogram(u[{1}], bins={0}, range=[0, 1])\n",
                                                    n, dimension));
    EXPECT_THAT(ran.all("h.counts"), Each(1)) << sampler;
  }
}

TEST(Halton, FillsItsStrataWhereThereIsNoTable) {
  // 7,919 is the thousandth prime.
  const Ran ran(
      points("halton", 1000) +
      "samples: 7919\nreplicates: 1\noutputs:\n  h: histogram(u[999], bins=7919, range=[0, 1])\n");
  EXPECT_THAT(ran.all("h.counts"), Each(1));
  EXPECT_DOUBLE_EQ(sampled(points("halton(scramble=false)", 1000), 7919 + 5, 1)["u"][999],
                   (5 + 1.0 / 7919) / 7919);
}

TEST(QuasiRandomPoints, AreUnbiasedInHighDimensions) {
  for (const std::string sampler : {"halton", "sobol"}) {
    const Ran ran(points(sampler, 2000) +
                  "samples: 2^14\noutputs:\n  late: mean((u[1998] - 0.5)*(u[1999] - 0.5))\n");
    EXPECT_TRUE(ran.covers("late", 0, 2e-3)) << sampler;
  }
}

TEST(Samplers, GiveTheSameSampleWhereverARunStarts) {
  for (const std::string sampler : {"philox", "halton", "sobol(start=3)", "sobol", "latin"}) {
    const Numbers all = sampled(points(sampler, 3), 0, 9000)["u"];
    EXPECT_EQ(sampled(points(sampler, 3), 8997, 3)["u"], Numbers(all.end() - 9, all.end()))
        << sampler;
  }
}

TEST(Uniform, NeverRoundsUpToItsHighEnd) {
  EXPECT_LT(
      sampled(points("halton(scramble=false)", 1), (1 << 25) - 1, 1, {"precision=single"})["u"][0],
      1);
  EXPECT_THAT(sampled(points("philox", 1), 0, 100, {"u=uniform(2^52, 2^52 + 1)"})["u"],
              Each(0x1p52));
}

}  // namespace
}  // namespace tombola::test
