#include "core/formats/file.hpp"
#include "tests/tools/command.hpp"
#include "tests/tools/mock_gpu.hpp"

namespace tombola::test {
namespace {

class MpiRanks : public Command {
 protected:
  void SetUp() override {
    if (shell_("command -v mpirun && tombola doctor | grep -q 'mpi *yes'") != 0)
      GTEST_SKIP() << "there is no Open MPI";
  }
  int launch(int ranks, const std::string& command) {
    return shell_(fmt::format(
        "timeout 300 mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n {} {}",
        ranks, command));
  }
  int run_on(int ranks, const std::string& arguments) {
    return launch(ranks, fmt::format("tombola run --device {} {}", device(), arguments));
  }
  /// Two ranks run a shell script, in which $R is the rank and `run` is `tombola run`.
  int run_script(const std::string& script) {
    shell_.write(
        "script.sh",
        fmt::format("R=$OMPI_COMM_WORLD_RANK\nrun() {{ tombola run --device {} \"$@\"; }}\n{}",
                    device(), script));
    return launch(2, "sh script.sh");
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

TEST_F(MpiRanks, RefuseDifferentExperimentsAndNameTheDifference) {
  ASSERT_EQ(shell_("mkdir 0 1 && cp a.yaml 0 && sed 's/k: 1/k: 2/' a.yaml > 1/a.yaml && "
                   "printf 'v\\n1\\n' > 0/d.csv && printf 'v\\n2\\n' > 1/d.csv && "
                   "tombola new function 0/f && cp 0/f.* 1 && echo // >> 1/f.hpp && "
                   "cp a.yaml 0/same.yaml && cp a.yaml 1/same.yaml"),
            0);
  ASSERT_EQ(run("a.yaml --set samples=2^20 -o 0/r.h5"), 0);
  for (const auto& [arguments, cause] :
       {std::pair("$R/a.yaml", "'k' in data differs between rank 0 and rank 1"),
        {"a.yaml --set k=1$R", "'k' in data differs"},
        {"a.yaml --set seed=$R", "seed differs"},
        {"a.yaml --set samples=100$R", "samples differs"},
        {"a.yaml --set stop.time=1$R", "stop differs"},
        {"a.yaml --sweep k=1,2$R", "--sweep differs"},
        {"a.yaml --mpi on --shard $R/2", "--shard differs"},
        {"$R/same.yaml --set 'data.d=table(\"d.csv\")' --set 'y=x*sum(d.v)'",
         "the data file d.csv differs"},
        {"$R/f.yaml", "the plugin f.hpp differs"},
        {"a.yaml -o r.h5 $([ $R = 0 ] || echo --resume)", "--resume differs"},
        {"a.yaml --set samples=2^21 -o $R/r.h5 --resume", "that --resume finds differs"}}) {
    EXPECT_EQ(run_script(std::string("run ") + arguments), 2) << arguments;
    EXPECT_THAT(shell_.err, HasSubstr(cause));
  }
  EXPECT_NE(shell_("ls results/*.h5"), 0);
  EXPECT_EQ(run_script("run $R/same.yaml --threads 1$R"), 0) << shell_.err;
}

TEST_F(MpiRanks, AllUseOneKindOfDevice) {
  if (!build_mock_gpu(shell_)) GTEST_SKIP() << "this tombola was built without CUDA";
  const std::string mocks = fmt::format("export {}; ", mock_gpu_variables);
  EXPECT_EQ(run_script(mocks + "tombola run a.yaml --device $([ $R = 0 ] && echo cpu || echo gpu)"),
            2);
  EXPECT_THAT(shell_.err, HasSubstr("the kind of device differs"));
  shell_.write("long.yaml", long_looking_experiment);
  ASSERT_EQ(run_script(mocks + "MOCK_BUSY=$R tombola run long.yaml --threads 1 --json"), 0)
      << shell_.err;
  EXPECT_THAT(shell_.err, HasSubstr("running on the CPU: rank 1 is not using a GPU"));
  EXPECT_EQ(json()["device"], "cpu");
}

TEST_F(MpiRanks, RunAloneWithAShardOrWithMpiOff) {
  ASSERT_EQ(run("all.yaml -o plain.h5"), 0);
  ASSERT_EQ(run_script("run all.yaml --shard $R/2 -o $R.h5 && "
                       "{ [ $R = 0 ] || run a.yaml --mpi off -o alone.h5; }"),
            0)
      << shell_.err;
  ASSERT_EQ(shell_("tombola merge -o whole.h5 0.h5 1.h5"), 0) << shell_.err;
  EXPECT_EQ(contents("whole.h5"), contents("plain.h5"));
  EXPECT_EQ(read_results_file(shell_.path("alone.h5"))[0].samples, 1024);
}

TEST_F(MpiRanks, AreToldThatAScriptCanShareOnlyOneRun) {
  EXPECT_EQ(run_script("run a.yaml -o first.h5 && run a.yaml -o second.h5"), 1);
  EXPECT_THAT(shell_.err, HasSubstr("already shared a run"));
  EXPECT_EQ(read_results_file(shell_.path("first.h5"))[0].samples, 1024);
}

TEST_F(MpiRanks, EachRunTheLibrarysCallAlone) {
  EXPECT_EQ(launch(2, "tombola_tests --gtest_filter=Library.RunsAnExperiment"), 0) << shell_.out;
}

TEST_F(Command, RefusesToRepeatARunOnEachOfMpichsRanks) {
  const std::string start = "PMI_SIZE=2 PMI_RANK=1 tombola run a.yaml ";
  EXPECT_EQ(shell_(start), 1);
  EXPECT_THAT(shell_.err, HasSubstr("each rank would repeat the whole run"));
  EXPECT_EQ(shell_(start + "--mpi off && " + start + "--shard 1/2"), 0) << shell_.err;
  EXPECT_EQ(shell_("PMI_SIZE=1 tombola run a.yaml"), 0);
}

TEST_F(Command, RunsAloneWhenAnMpiProgramStartsIt) {
  EXPECT_EQ(shell_("OMPI_COMM_WORLD_SIZE=2 OMPI_MCA_ess=pmi tombola run a.yaml"), 0) << shell_.err;
}

}  // namespace
}  // namespace tombola::test
