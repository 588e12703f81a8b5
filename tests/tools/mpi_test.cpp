#include "core/results/file.hpp"
#include "tests/tools/command.hpp"

namespace tombola::test {
namespace {

class MpiRanks : public Command {
 protected:
  void SetUp() override {
    if (shell_("command -v mpirun && tombola doctor | grep -q 'mpi *yes'") != 0)
      GTEST_SKIP() << "there is no Open MPI";
  }
  int run_on(int ranks, const std::string& arguments) {
    return shell_(fmt::format(
        "timeout 300 mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n {} "
        "tombola run --device {} {}",
        ranks, device(), arguments));
  }
};

TEST_F(MpiRanks, GiveTheSameBitsAndResumeOnAnotherNumber) {
  ASSERT_EQ(run("all.yaml -o plain.h5"), 0);
  const std::string plain = contents("plain.h5");
  for (const int ranks : {1, 2, 3}) {
    ASSERT_EQ(run_on(ranks, "all.yaml -o shared.h5 --checkpoint 1ms"), 0) << shell_.err;
    EXPECT_EQ(contents("shared.h5"), plain) << ranks;
  }
  ASSERT_EQ(run_on(3, "all.yaml -o resumed.h5 --set samples=1_000_003"), 0) << shell_.err;
  ASSERT_EQ(run_on(2, "all.yaml -o resumed.h5 --resume"), 0) << shell_.err;
  EXPECT_EQ(contents("resumed.h5"), plain);
}

TEST_F(MpiRanks, StopWhereOneProcessDoes) {
  const std::string arguments =
      "a.yaml --set sampler=philox --set samples=2^40 --set stop.error=1e-4 --json";
  ASSERT_EQ(run(arguments), 0);
  const nlohmann::json alone = json()["outputs"];
  ASSERT_EQ(run_on(3, arguments), 0) << shell_.err;
  EXPECT_EQ(json()["stopped_by"], "error");
  EXPECT_EQ(json()["outputs"], alone);
}

TEST_F(MpiRanks, AllEndWhenOneFails) {
  // Only the first rank looks at the results file.
  EXPECT_EQ(run_on(3, "a.yaml --set samples=2^60 -o a.yaml/below.h5"), 1);
  EXPECT_THAT(shell_.err, HasSubstr("cannot write"));
}

}  // namespace
}  // namespace tombola::test
