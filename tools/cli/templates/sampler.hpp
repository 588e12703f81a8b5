/*
tombola: 1
sampler: template_name
summary: Antithetic points, of which each odd one mirrors the one before.
# Error bars come from independent replicates. Say `random` only if all points are independent.
points: scrambled
*/
namespace tombola::plugins::template_name {

// Strictly between 0 and 1, and the same whenever it is asked for.
inline double coordinate(Point point, int dimension) {
  const u64 pair = point.index / 2 * 4096 + point.replicate;
  const double u = Random(point.seed, dimension, pair).uniform();
  return point.index % 2 == 0 ? u : 1 - (u > 0x1p-53 ? u : 0x1p-53);
}

}  // namespace tombola::plugins::template_name
