/*
tombola: 1
function: photon
summary: One photon's history in a slab that absorbs and scatters.
manual: |
  Lengths are in mean free paths. The photon carries a weight, of which each collision leaves the
  absorbed share in its layer; Russian roulette ends it without bias. Scattering follows Henyey and
  Greenstein. A history's deposits are one vector, so each layer's mean has a true error bar, which
  adding up collisions as if they were independent would not give.
parameters:
  thickness: the slab's optical thickness
  albedo: the share of collisions that scatter
  anisotropy: {default: 0, about: the mean cosine of the scattering angle}
  cosine: {default: 1, about: of the angle at which it enters}
  layers: {default: 20, about: how many equal layers to tally}
checks:
  0 < thickness <= 1e4: thickness must be above 0, and 1e4 at most
  0 <= albedo <= 1: albedo must be from 0 to 1
  -1 < anisotropy < 1: anisotropy must be between -1 and 1
  0 < cosine <= 1: cosine must be above 0, and 1 at most
results:
  absorbed: layers
  reflected: number
  transmitted: number
random: true
examples:
  - photon(2, 0.9, anisotropy=0.75)
*/
#include <cmath>

namespace tombola::plugins::photon {

inline double scattering_cosine(double u, double g) {
  if (std::fabs(g) < 1e-6) return 2 * u - 1;
  const double ratio = (1 - g * g) / (1 - g + 2 * g * u);
  return (1 + g * g - ratio * ratio) / (2 * g);
}

inline void call(Random& random, double thickness, double albedo, double anisotropy, double cosine,
                 double layers, Items<double> absorbed, double& reflected, double& transmitted) {
  double depth = 0;
  for (double weight = 1; weight > 0;) {
    depth -= cosine * std::log(random.uniform());
    if (!(depth >= 0 && depth < thickness)) {
      (depth < 0 ? reflected : transmitted) = weight;
      return;
    }
    absorbed[static_cast<int>(std::fmin(depth / thickness * layers, layers - 1))] +=
        weight * (1 - albedo);
    weight *= albedo;
    if (weight < 0.01) weight = random.uniform() < 0.1 ? 10 * weight : 0;

    const double turn = scattering_cosine(random.uniform(), anisotropy);
    const double sines = std::sqrt(std::fmax((1 - cosine * cosine) * (1 - turn * turn), 0.0));
    cosine = cosine * turn + sines * std::cos(M_PI * random.uniform());
  }
}

}  // namespace tombola::plugins::photon
