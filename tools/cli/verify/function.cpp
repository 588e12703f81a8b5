// The rules for functions.
#include <cmath>

#include "tools/cli/verify/comparisons.hpp"
#include "tools/cli/verify/trial.hpp"

namespace tombola::cli {
namespace {

/// The same call, with an argument that seems to depend on the sample, so that a kernel makes it.
std::unique_ptr<Trial> in_a_kernel(const Subject& subject, const Experiment& plain) {
  for (std::size_t k = 0; k < plain.model[0].formula.parts.size(); ++k) {
    Experiment experiment = plain;
    Formula& argument = experiment.model[0].formula.parts[k];
    Formula choice = parse_formula_at("where(u < 2, 0, 0)", argument.position);
    choice.keyword = std::exchange(argument.keyword, "");
    choice.parts[1] = choice.parts[2] = argument;
    argument = std::move(choice);
    try {
      return std::make_unique<Trial>(subject, experiment);
    } catch (const Error&) {
      continue;  // This one is a word, or sets a length.
    }
  }
  return nullptr;
}

}  // namespace

void verify_function(Subject& subject) {
  const Experiment experiment = subject.experiment("inputs:\n  u: uniform()\nmodel:\n  y: CALL\n");
  Trial plain(subject, experiment);
  const Value rows = plain.watch("y").rows(0, 2048);
  subject.judge("range", first_outside(rows, 0, [](double x) { return !std::isnan(x); }));
  const std::unique_ptr<Trial> forced =
      subject.plugin->random ? nullptr : in_a_kernel(subject, experiment);
  if (!forced) {
    plain.check_replay_and_devices(subject);
    return subject.skip("host against kernel", "this call is only ever made in one of them");
  }
  forced->watch("y").check_replay_and_devices(subject);
  subject.judge("host against kernel",
                difference(rows, forced->rows(0, 2048), 0, "in data", "in a kernel", 1e-9));
}

}  // namespace tombola::cli
