// An experiment's bytes, as far as its kernel's source.
#include "core/run/simulation.hpp"
#include "core/support/encoding.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace tombola;
  try {
    Experiment experiment = parse_experiment(decoded_text({bytes, size}, "fuzz.yaml"), "fuzz.yaml");
    experiment.plugins.clear();  // They would run the compiler.
    const auto plan = make_plan(experiment);
    make_kernel(*plan, main_program(*plan));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
