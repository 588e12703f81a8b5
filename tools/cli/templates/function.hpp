/*
tombola: 1
function: template_name
summary: Adds uniform steps until their sum passes a level.
parameters:
  level: the sum to pass
checks:
  0 <= level <= 1e6: level must be from 0 to 1e6
results:
  steps: number
  overshoot: number
random: true
examples:
  - template_name(3)
*/
namespace tombola::plugins::template_name {

// The random stream, then the parameters, then the results, which start at zero.
inline void call(Random& random, double level, double& steps, double& overshoot) {
  double sum = 0;
  while (sum <= level) {
    sum += random.uniform();
    steps += 1;
  }
  overshoot = sum - level;
}

}  // namespace tombola::plugins::template_name
