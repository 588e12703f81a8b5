// The bulk calls, on the host and on a device.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/library/calls.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

template <class Calls> struct Bulk : testing::Test {
  void SetUp() override {
    if (Calls::on_device && !has_gpu()) GTEST_SKIP() << "no GPU";
  }
};
#if defined(TOMBOLA_DEVICE_CALLS)
using Places = testing::Types<HostCalls, DeviceCalls>;
#else
using Places = testing::Types<HostCalls>;
#endif
TYPED_TEST_SUITE(Bulk, Places);

std::vector<u32> identities(u64 n, u64 rows = 1) {
  std::vector<u32> items(n * rows);
  for (u64 i = 0; i < items.size(); ++i) items[i] = i % n;
  return items;
}

/// How often each order occurs among the rows.
Numbers order_counts(const std::vector<u32>& rows, u32 n) {
  Numbers counts(std::lround(std::pow(n, n)));
  for (u64 at = 0; at < rows.size(); at += n)
    ++counts.at(
        std::accumulate(&rows[at], &rows[at] + n, 0, [&](u32 a, u32 b) { return a * n + b; }));
  return counts;
}

/// Whether items from each of 64 stretches fall evenly on all 64, and no neighbours keep their order.
testing::AssertionResult is_well_mixed(const std::vector<u32>& items) {
  const u64 n = items.size();
  Numbers moves(64 * 64);
  std::vector<char> seen(n);
  double ascents = 0;
  for (u64 i = 0; i < n; ++i) {
    if (seen.at(items[i])++ != 0) return testing::AssertionFailure() << items[i] << " is repeated";
    ++moves[i * 64 / n * 64 + u64{items[i]} * 64 / n];
    ascents += i > 0 && items[i] > items[i - 1] ? 1 : 0;
  }
  // The ascents of a uniform permutation have mean (n - 1)/2 and variance (n + 1)/12.
  const auto size = static_cast<double>(n);
  if (std::fabs(ascents - (size - 1) / 2) > 5 * std::sqrt((size + 1) / 12))
    return testing::AssertionFailure() << ascents << " ascents";
  return is_uniform(moves, 64 * 64);
}

TYPED_TEST(Bulk, PointsAreThoseComputedOneByOne) {
  for (const int dimensions : {1, 3, 8, 33, 700}) {
    for (const u64 first : {0UL, (1UL << 40) - 1234}) {
      const u64 count = 70'001 / dimensions;
      const Halton halton(dimensions, 5);
      const Sobol sobol(dimensions, 5);
      const auto expect_same = [&](const auto& view, const Numbers& filled) {
        for (u64 k = 0; k < filled.size(); ++k)
          ASSERT_EQ(filled[k], view(first + k / dimensions, k % dimensions))
              << dimensions << " " << k;
      };
      expect_same(halton.points(), TypeParam::template points<double>(halton, first, count));
      expect_same(sobol.points(), TypeParam::template points<double>(sobol, first, count));
      const PhiloxPoints philox{dimensions, 5};
      expect_same(philox, TypeParam::random_points(philox, first, count));
    }
  }
}

TYPED_TEST(Bulk, FloatPointsNeverRoundUpToOne) {
  EXPECT_THAT(TypeParam::template points<float>(Halton(1), (1UL << 30) - 1, 2),
              ElementsAre(1 - 0x1p-24F, 0x1p-31F));
}

TYPED_TEST(Bulk, LongShuffleIsUniformThroughEveryPass) {
  // A leaf alone; one pass; three passes, with leaves that overflow; and keys that mostly tie.
  for (const bulk::ShuffleSizes& sizes :
       {bulk::ShuffleSizes{8, 8}, {1, 3}, {0, 1, 1}, {4, 5, 8, 0x80000001U}}) {
    std::vector<u32> rows = identities(5, 24'000);
    TypeParam::shuffle_rows(rows, 5, sizes);
    EXPECT_TRUE(is_uniform(order_counts(rows, 5), 120)) << sizes.leaf_mean;
  }
}

TYPED_TEST(Bulk, LongShuffleIsUniformInParityAndPlace) {
  for (const auto& [n, sizes] : {std::pair<u32, bulk::ShuffleSizes>(16, {3, 6, 2}),
                                 {256, {3, 6, 2}},
                                 {256, {256, 256, 8, 0xf0000f00U}}}) {
    const u64 count = 4000;
    std::vector<u32> rows = identities(n, count);
    TypeParam::shuffle_rows(rows, n, sizes);
    Numbers places(n * n);
    Numbers parities(2);
    for (u32* row = rows.data(); row < rows.data() + rows.size(); row += n) {
      for (u32 i = 0; i < n; ++i) ++places.at(i * n + row[i]);
      int swaps = 0;
      for (u32 i = 0; i < n; ++i) {
        for (; row[i] != i; ++swaps) std::swap(row[i], row[row[i]]);
      }
      ++parities[swaps % 2];
    }
    EXPECT_TRUE(is_uniform(places, n * n));
    EXPECT_TRUE(is_uniform(parities, 2));
  }
}

TYPED_TEST(Bulk, LongShuffleMixesManyItems) {
  for (const u64 n : {100'003, 3'000'017}) {
    std::vector<u32> items = identities(n);
    TypeParam::shuffle(items, 1);
    EXPECT_TRUE(is_well_mixed(items));
  }
  std::vector<u32> items = identities(300'007);
  TypeParam::shuffle_rows(items, items.size(), {20, 25, 4});
  EXPECT_TRUE(is_well_mixed(items));
}

TYPED_TEST(Bulk, ShuffleOrdersEveryTypeAlike) {
  for (const u64 n : {0, 1, 2, 999, 200'003, 1'500'007}) {
    std::vector<u32> order = identities(n);
    std::vector<unsigned char> bytes(order.begin(), order.end());
    Numbers doubles(order.begin(), order.end());
    std::vector<Parcel> parcels(n);
    for (u32 i = 0; i < n; ++i) parcels[i].rest[71] = parcels[i].number = i;
    TypeParam::shuffle(order, 3);
    TypeParam::shuffle(bytes, 3);
    TypeParam::shuffle(doubles, 3);
    TypeParam::shuffle(parcels, 3);
    for (u64 i = 0; i < n; ++i) {
      ASSERT_TRUE(bytes[i] == order[i] % 256 && doubles[i] == order[i] &&
                  parcels[i].number == order[i] && parcels[i].rest[71] == bytes[i])
          << n << " " << i;
    }
  }
}

// It takes 9 GB: tombola_tests --gtest_also_run_disabled_tests --gtest_filter='*Past*'
TYPED_TEST(Bulk, DISABLED_ShuffleGoesPast32Bits) {
  constexpr u64 stretch = (1 << 26) + (1 << 22) + 1;
  std::vector<unsigned char> items(64 * stretch);
  for (u64 k = 0; k < 64; ++k) std::fill_n(&items[k * stretch], stretch, k);
  TypeParam::shuffle(items, 1);
  Numbers moves;
  std::vector<u64> totals(64);
  for (u64 k = 0; k < 64; ++k) {
    const std::vector<u64> found = [&] {
      std::vector<u64> counts(64);
      host::histogram(&items[k * stretch], stretch, WholeBins(64), counts.data());
      return counts;
    }();
    moves.insert(moves.end(), found.begin(), found.end());
    std::ranges::transform(totals, found, totals.begin(), std::plus());
  }
  EXPECT_THAT(totals, testing::Each(stretch));
  EXPECT_TRUE(is_uniform(moves, 64 * 64));
}

TEST(Library, HostShuffleIsTheSameForAnyThreadsAndScratch) {
  std::vector<u32> alone = identities(1'000'003);
  std::vector<std::byte> scratch(alone.size() * sizeof(u32));
  host::shuffle(alone.data(), alone.size(), 9, 1, scratch);
  for (const int threads : {2, 3, 7}) {
    std::vector<u32> shared = identities(alone.size());
    host::shuffle(shared.data(), shared.size(), 9, threads);
    EXPECT_TRUE(shared == alone) << threads;
  }
}

TEST(Library, TheOtherHostCallsAreTheSameForAnyThreads) {
  constexpr u64 count = 300'001;
  const auto made_by = [](int threads) {
    std::vector<double> points(2 * count);
    std::vector<u32> rows(6 * count);
    std::vector<u64> counts(100);
    host::fill_points(Halton(2, 5).points(), 7, count, points.data(), threads);
    host::fill_permutations(3, 5, 7, count, rows.data(), threads);
    host::fill_compositions(1000, 3, 7, count, &rows[3 * count], threads);
    host::histogram(points.data(), points.size(), EvenBins(100, 0, 1), counts.data(), threads);
    return std::tuple(points, rows, counts);
  };
  EXPECT_TRUE(made_by(1) == made_by(3));
}

TYPED_TEST(Bulk, PermutationsAreUniformAndThoseOfShortShuffles) {
  EXPECT_TRUE(is_uniform(order_counts(TypeParam::permutations(6, 1, 0, 200'000), 6), 720));
  for (const u32 n : {1, 2, 7, 100, 256, 257, 1000, 5000, 70'000}) {
    const u64 count = 100'000 / n + 2;
    std::vector<u32> expected = identities(n, count);
    for (u64 row = 0; row < count; ++row)
      Random(4, first_input_stream, 10 + row).shuffle(&expected[row * n], n);
    EXPECT_TRUE(TypeParam::permutations(n, 4, 10, count) == expected) << n;
  }
  EXPECT_TRUE(is_well_mixed(TypeParam::permutations(200'000, 1, 0, 1)));
}

TYPED_TEST(Bulk, CompositionsAreThoseOfNestedLoops) {
  std::vector<u32> expected;
  for (u32 a = 0; a <= 40; ++a) {
    for (u32 b = 0; a + b <= 40; ++b) {
      for (u32 c = 0; a + b + c <= 40; ++c)
        expected.insert(expected.end(), {a, b, c, 40 - a - b - c});
    }
  }
  EXPECT_TRUE(TypeParam::compositions(40, 4, 0, 12'341) == expected);
  EXPECT_THAT(TypeParam::compositions(40, 4, 12'339, 2), ElementsAre(39, 1, 0, 0, 40, 0, 0, 0));
  EXPECT_THAT(TypeParam::compositions(5, 1, 0, 1), ElementsAre(5));
  EXPECT_THROW(TypeParam::compositions(40, 4, 12'340, 2), std::invalid_argument);
}

/// Counts by searching the edges.
template <class Calls, class T> void expect_histogram(const std::vector<T>& values, u64 bins) {
  constexpr double low = -0.3;
  constexpr double high = 1.1;
  const auto edge = [&](u64 k) {
    return low + (high - low) * static_cast<double>(k) / static_cast<double>(bins);
  };
  std::vector<u64> expected(bins);
  for (u64 i = 1; i < values.size(); ++i) {
    if (!(values[i] >= low && values[i] < edge(bins))) continue;
    auto k = static_cast<u64>((values[i] - low) / (high - low) * static_cast<double>(bins));
    while (values[i] < edge(k)) --k;
    while (values[i] >= edge(k + 1)) ++k;
    ++expected.at(k);
  }
  EXPECT_TRUE(Calls::histogram(values, 1, EvenBins(bins, low, high)) == expected) << bins;
}

TYPED_TEST(Bulk, HistogramsJudgeValuesAgainstTheEdges) {
  std::mt19937_64 random(1);
  for (const u64 bins : {1, 7, 256, 10'000, 100'001, 1'000'003}) {
    Numbers values{0, NAN, INFINITY, -INFINITY, 1e300, -1e300, 1.1, -0.3, 0x1p32, -0x1.8p52};
    for (int k = 0; k < 30'000; ++k) {
      const double edge = -0.3 + (1.1 + 0.3) * static_cast<double>(random() % (bins + 1)) /
                                     static_cast<double>(bins);
      values.insert(values.end(), {edge, std::nextafter(edge, -1), std::nextafter(edge, 2)});
    }
    for (int k = 0; k < 30'000; ++k) values.push_back(std::normal_distribution(0.5, 0.4)(random));
    expect_histogram<TypeParam>(values, bins);
    expect_histogram<TypeParam>(std::vector<float>(values.begin(), values.end()), bins);
    expect_histogram<TypeParam>(std::vector<float>{0, 0.5}, bins);
  }
}

TYPED_TEST(Bulk, CrowdedBinsDoNotOverflow) {
  for (const int bins : {3, 100'001, 1 << 26}) {
    // Enough for each multiprocessor's counters to wrap, in both halves of a word.
    std::vector<int> values(TypeParam::on_device ? 40'000'003 : 400'003);
    std::vector<u64> expected(bins);
    std::minstd_rand random(1);
    for (u64 i = 0; i < values.size(); ++i) {
      const int choice = static_cast<int>(random() % 10);
      values[i] = choice < 9 ? bins - 3 + choice % 2 : static_cast<int>(random() % (bins + 2)) - 1;
      if (i >= 2 && values[i] >= 0 && values[i] < bins) ++expected[values[i]];
    }
    EXPECT_TRUE(TypeParam::histogram(values, 2, WholeBins(bins)) == expected) << bins;
  }
}

}  // namespace
}  // namespace tombola::test
