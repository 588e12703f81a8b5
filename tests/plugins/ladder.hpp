/*
tombola: 1
input: ladder
summary: The running sums of n uniform steps.
parameters:
  n: how many steps
from: coordinates
size: n
*/
namespace tombola::plugins::ladder {

inline void draw(Vector u, Items<double> x, double n) {
  for (int i = 0; i < n; ++i) x[i] = u[i] + (i > 0 ? x[i - 1] : 0);
}

}  // namespace tombola::plugins::ladder
