#include <cstdio>
#include <exception>
#include <tombola/experiment.hpp>

int main() {
  try {
    const tombola::Results results =
        tombola::run_experiment("borehole.yaml", {.set = {"samples=2^16"}});
    std::printf("%.1f\n", results.outputs.at("average").value());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
