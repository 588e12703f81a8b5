#include <cstdio>
#include <tombola/host.hpp>
#include <vector>

int main() {  // NOLINT(bugprone-exception-escape): ending is the right answer.
  const tombola::Sobol sobol(1, /*seed=*/1);
  std::vector<double> u(1024);
  tombola::host::fill_points(sobol.points(), /*first=*/0, u.size(), u.data());
  tombola::host::shuffle(u.data(), u.size(), /*seed=*/2);

  const tombola::EvenBins bins(4, 0, 1);
  std::vector<tombola::u64> counts(bins.size());
  tombola::host::histogram(u.data(), u.size(), bins, counts.data());
  std::printf("%lu %lu %lu %lu\n", counts[0], counts[1], counts[2], counts[3]);
}
