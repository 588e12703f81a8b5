// Sorting, ranking and selecting in kernels, at lengths on each side of where the method changes.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support.hpp"

namespace tombola::test {
namespace {

std::map<std::string, Numbers> order_statistics(const Numbers& x) {
  const std::size_t n = x.size();
  if (std::ranges::any_of(x, [](double item) { return std::isnan(item); })) {
    const Numbers unknown(n, NAN);
    return {{"sorted", unknown}, {"places", unknown}, {"ranks", unknown}, {"middle", {NAN}}};
  }
  Numbers sorted = x;
  std::ranges::sort(sorted);
  Numbers places(n);
  std::iota(places.begin(), places.end(), 0.0);
  std::ranges::stable_sort(places, {}, [&](double i) { return x[std::lround(i)]; });
  Numbers ranks;
  for (const double item : x) {
    const auto [first, last] = std::ranges::equal_range(sorted, item);
    ranks.push_back(static_cast<double>((first - sorted.begin()) + (last - sorted.begin()) + 1) /
                    2);
  }
  const double middle = sorted[(n - 1) / 2] / 2 + sorted[n / 2] / 2;
  return {{"sorted", sorted}, {"places", places}, {"ranks", ranks}, {"middle", {middle}}};
}

class Sorting : public testing::TestWithParam<int> {};

TEST_P(Sorting, AgreesWithTheStandardLibrary) {
  constexpr int samples = 48;
  const std::ptrdiff_t n = GetParam();
  // Samples are skewed, or tied, or have infinities, or have a NaN.
  auto values = sampled(
      fmt::format("inputs:\n  z: normal(size={})\n  kind: integers(0, 3)\nmodel:\n"
                  "  x: where(kind == 0, z^9, where(kind == 1, round(2*z), "
                  "where(kind == 2, 1/floor(z^2), sqrt(max(z) - 0.01 - z))))\n"
                  "  sorted: sort(x)\n  places: order(x)\n  ranks: rank(x)\n  middle: median(x)\n",
                  n),
      0, samples);
  std::map<std::string, Numbers> expected;
  for (auto first = values["x"].begin(); first != values["x"].end(); first += n) {
    for (const auto& [name, items] : order_statistics({first, first + n}))
      expected[name].insert(expected[name].end(), items.begin(), items.end());
  }
  for (const auto& [name, items] : expected)
    EXPECT_THAT(values[name], Pointwise(testing::NanSensitiveDoubleEq(), items)) << name;
}

INSTANTIATE_TEST_SUITE_P(Lengths, Sorting, testing::Values(7, 15, 27, 130, 1101, 2500));

}  // namespace
}  // namespace tombola::test
