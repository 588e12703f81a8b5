#include <cstdio>
#include <tombola/bijection.hpp>
#include <tombola/halton.hpp>

int main() {  // NOLINT(bugprone-exception-escape): ending is the right answer.
  const tombola::Halton halton(2);
  const tombola::Bijection order(1000, /*seed=*/1);
  std::printf("%g %lu\n", halton.points()(/*index=*/6, /*dimension=*/0), order.inverse(order(42)));
}
