#include "tombola/experiment.hpp"

#include "tests/support.hpp"

namespace tombola::test {
namespace {

TEST(Library, RunsAnExperiment) {
  const Shell shell;
  shell.write(
      "dice.yaml",
      "sampler: all\ndata:\n  sides: 4\ninputs:\n  d: integers(1, sides, size=2)\n"
      "outputs:\n  seven: probability(sum(d) == 7)\n  root: mean(sqrt(sum(d) - 3 + sides//6))\n");
  const Results results =
      run_experiment(shell.path("dice.yaml"),
                     {.set = {"sides=6"}, .device = device(), .output = shell.path("out.h5")});
  EXPECT_EQ(results.samples, 36);
  EXPECT_DOUBLE_EQ(results.outputs.at("seven").value(), 1.0 / 6);
  EXPECT_THAT(results.outputs.at("seven").counts.at("hits"), ElementsAre(6));
  EXPECT_TRUE(std::filesystem::exists(shell.path("out.h5")));
  EXPECT_THAT([&] { run_experiment(shell.path("dice.yaml"), {.device = device()}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("1 of 16 samples was invalid")));
  EXPECT_THAT([&] { run_experiment(shell.path("dice.yaml"), {.set = {"side=1"}}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("did you mean 'sides'")));
}

}  // namespace
}  // namespace tombola::test
