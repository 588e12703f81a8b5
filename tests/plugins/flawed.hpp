/*
tombola: 1
input: flawed
summary: Shuffles that look random and are not, which the tests of uniformity must reject.
parameters:
  n: how many items; a power of two for the butterfly, and 16 at most for the Feistel network
  method: {choices: [butterfly, short_keys, feistel], about: which mistake to make}
from: bits
size: n
*/
namespace tombola::plugins::flawed {

inline void butterfly(Random& random, Items<double> x, int n) {
  for (int gap = 1; gap < n; gap *= 2) {
    for (int i = 0; i < n; ++i) {
      if ((i & gap) != 0 || random.below(2) == 0) continue;
      const double held = x[i];
      x[i] = x[i + gap];
      x[i + gap] = held;
    }
  }
}

/// A stable sort by random keys of 8 bits.
inline void short_keys(Random& random, Items<double> x, int n) {
  for (int i = 0; i < n; ++i) {
    const auto keyed = static_cast<double>(random.below(256) * n + i);
    int at = i;
    for (; at > 0 && x[at - 1] > keyed; --at) x[at] = x[at - 1];
    x[at] = keyed;
  }
  for (int i = 0; i < n; ++i) x[i] = static_cast<int>(x[i]) % n;
}

/// Eight rounds on 4 bits, with cycle walking.
inline void feistel(Random& random, Items<double> x, int n) {
  const u64 tables = random.bits();
  for (int i = 0; i < n; ++i) {
    int cell = i;
    do {
      for (int round = 0; round < 8; ++round) {
        cell = (cell % 4) * 4 +
               ((cell / 4) ^ static_cast<int>((tables >> (8 * round + 2 * (cell % 4))) & 3));
      }
    } while (cell >= n);
    x[i] = cell;
  }
}

inline void draw(Random& random, Items<double> x, double n, double method) {
  for (int i = 0; i < n; ++i) x[i] = i;
  if (method == 0) butterfly(random, x, static_cast<int>(n));
  if (method == 1) short_keys(random, x, static_cast<int>(n));
  if (method == 2) feistel(random, x, static_cast<int>(n));
}

}  // namespace tombola::plugins::flawed
