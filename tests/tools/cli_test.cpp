#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace tombola::test {
namespace {

using testing::AllOf;

class Command : public testing::Test {
 protected:
  Command() {
    shell_.write("a.yaml",
                 "samples: 1024\nsampler: halton\ndata:\n  k: 1\ninputs:\n  x: uniform()\nmodel:\n "
                 " y: k*x\noutputs:\n  m: mean(y)\n");
    std::filesystem::copy_file(source("tests/every-output.yaml"), shell_.path("all.yaml"));
  }

  int run(const std::string& arguments) {
    return shell_("tombola run --device " + device() + " " + arguments);
  }
  nlohmann::json json() const { return nlohmann::json::parse(shell_.out); }
  /// A file's outputs, with the values that it keeps.
  std::string contents(const std::string& file) {
    EXPECT_EQ(shell_("tombola show --json " + file), 0) << shell_.err;
    const std::string outputs = json()["outputs"].dump();
    EXPECT_EQ(shell_("tombola export " + file + " kept"), 0) << shell_.err;
    return outputs + shell_.out;
  }

  Shell shell_;
};

TEST_F(Command, NumbersItsResultsAndShowsThemAgain) {
  ASSERT_EQ(run("all.yaml --set samples=1024"), 0) << shell_.err;
  const std::string printed = shell_.out;
  EXPECT_THAT(printed, AllOf(HasSubstr(" ± "), HasSubstr("█"), HasSubstr("results/all-001.h5")));
  EXPECT_EQ(shell_("tombola show results/all-001.h5"), 0);
  EXPECT_EQ(shell_.out, printed);
  EXPECT_EQ(run("all.yaml --set samples=1024 --json"), 0);
  EXPECT_EQ(json()["file"], "results/all-002.h5");
  EXPECT_EQ(json()["compiled"], false);
}

TEST_F(Command, ReplacesOnlyAFinishedResultUnlessForced) {
  shell_.write("notes.txt", "precious");
  EXPECT_EQ(run("a.yaml -o notes.txt"), 2);
  EXPECT_EQ(read_file(shell_.path("notes.txt"), 100), "precious");
  EXPECT_EQ(run("a.yaml -o notes.txt --force"), 0);
  EXPECT_EQ(run("a.yaml -o notes.txt --quiet"), 0);
  EXPECT_EQ(shell_.out, "");
  EXPECT_EQ(run("a.yaml -o notes.txt/below.h5"), 1);
}

TEST_F(Command, ExitsWith3OnInvalidSamplesAndNamesACommandThatReplaysOne) {
  EXPECT_EQ(run("a.yaml --set 'y=sqrt(x - 0.25)'"), 3);
  EXPECT_THAT(shell_.err, HasSubstr("256 of 1024"));
  const std::string message = shell_.err.substr(shell_.err.find("tombola sample"));
  EXPECT_EQ(shell_(message.substr(0, message.find('\n'))), 0);
  EXPECT_THAT(shell_.out, testing::EndsWith(",nan\n"));
  EXPECT_EQ(run("a.yaml --set 'y=sqrt(x - 0.25)' --set invalid=skip"), 0);
}

TEST_F(Command, SweepsOnTheSameRandomNumbers) {
  ASSERT_EQ(run("a.yaml --sweep k=1,4 --json"), 0) << shell_.err;
  EXPECT_EQ(json()[1]["set"]["k"], 4);
  EXPECT_EQ(json()[1]["compiled"], false);
  EXPECT_NEAR(json()[1]["outputs"]["m"]["value"].get<double>(),
              4 * json()[0]["outputs"]["m"]["value"].get<double>(), 1e-15);
}

TEST_F(Command, ExplainsItself) {
  for (const auto& [command, text] : {std::pair("list", "shuffle"),
                                      {"help normal", "standard deviation"},
                                      {"help run", "--sweep"},
                                      {"doctor", "works"},
                                      {"check a.yaml", "1 dimension"},
                                      {"sample a.yaml --count 1", "sample,x,y\n0,"}}) {
    EXPECT_EQ(shell_(std::string("tombola ") + command), 0) << shell_.err;
    EXPECT_THAT(shell_.out, HasSubstr(text));
  }
  EXPECT_EQ(shell_("tombola rnu a.yaml"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("did you mean 'run'"));
  EXPECT_EQ(run("a.yaml --set nothing=1"), 2);
  EXPECT_EQ(shell_("tombola run a.yaml --device gpu:99"), 1);
}

TEST_F(Command, SurvivesADamagedCacheAndSaysWhenThereIsNoCompiler) {
  const std::string own = "TOMBOLA_CACHE=$PWD/cache tombola run a.yaml --device cpu --json";
  ASSERT_EQ(shell_(own), 0);
  const nlohmann::json first = json()["outputs"];
  ASSERT_EQ(shell_("truncate -s 5000 cache/*.so && " + own), 0);
  EXPECT_EQ(json()["outputs"], first);
  EXPECT_EQ(json()["compiled"], true);
  EXPECT_EQ(shell_("TOMBOLA_CXX=/absent " + own), 1);
  EXPECT_THAT(shell_.err, HasSubstr("compiler"));
}

TEST_F(Command, GivesTheSameBitsWithoutVectorInstructions) {
  const std::string command = "tombola run all.yaml --device cpu --set samples=50000 -q -o ";
  ASSERT_EQ(shell_(command + "best.h5 && TOMBOLA_CPU_FLAGS=-O1 " + command + "plain.h5"), 0)
      << shell_.err;
  EXPECT_EQ(contents("plain.h5"), contents("best.h5"));
}

TEST_F(Command, GivesTheSameBitsInShardsAndWhenExtended) {
  ASSERT_EQ(run("all.yaml -o whole.h5"), 0) << shell_.err;
  const std::string whole = contents("whole.h5");
  for (int k = 0; k < 3; ++k) ASSERT_EQ(run(fmt::format("all.yaml --shard {0}/3 -o {0}.h5", k)), 0);
  ASSERT_EQ(shell_("tombola merge -o merged.h5 2.h5 0.h5 1.h5"), 0) << shell_.err;
  EXPECT_EQ(contents("merged.h5"), whole);
  EXPECT_EQ(shell_("tombola merge -o merged.h5 2.h5 0.h5"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("shard 1 of 3 is missing"));

  ASSERT_EQ(run("all.yaml --set samples=1_000_003 -o longer.h5 --resume"), 0);
  ASSERT_EQ(run("all.yaml -o longer.h5 --resume"), 0) << shell_.err;
  EXPECT_EQ(contents("longer.h5"), whole);
  EXPECT_EQ(run("all.yaml -o longer.h5 --resume --set 'z=x'"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("'z' in model differs"));
}

TEST_F(Command, GivesTheSameBitsOnSeveralRanks) {
  if (shell_("command -v mpirun && tombola doctor | grep -q 'mpi *yes'") != 0)
    GTEST_SKIP() << "there is no Open MPI";
  ASSERT_EQ(run("all.yaml -o one.h5"), 0);
  ASSERT_EQ(shell_("mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 3 tombola "
                   "run all.yaml -o three.h5 --device " +
                   device()),
            0)
      << shell_.err;
  EXPECT_EQ(contents("three.h5"), contents("one.h5"));
}

TEST_F(Command, KeepsWhatWasDoneWhenInterrupted) {
  const std::string start =
      "tombola run a.yaml --set samples=2^60 --checkpoint 0.05s -o r.h5 --device " + device();
  EXPECT_EQ(
      shell_(start +
             " & until [ -e r.h5 ] || ! kill -0 $!; do sleep 0.02; done; kill -TERM $!; wait $!"),
      143);
  EXPECT_EQ(shell_("tombola show r.h5 --json"), 0);
  EXPECT_EQ(json()["stopped_by"], "signal");
  EXPECT_NEAR(json()["outputs"]["m"]["value"].get<double>(), 0.5, 1e-3);
  EXPECT_EQ(run("a.yaml -o r.h5"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("--resume"));
}

TEST_F(Command, WritesFilesThatPythonsLibrariesOpen) {
  const std::string python = environment("TOMBOLA_TEST_PYTHON");
  if (python.empty())
    GTEST_SKIP() << "TOMBOLA_TEST_PYTHON names no Python with h5py, xarray and uhi";
  ASSERT_EQ(run("all.yaml --set samples=4096 -o one.h5 --json > one.json"), 0);
  ASSERT_EQ(run("all.yaml --set samples=4096 --sweep seed=1,2 -o sweep.h5 --json > sweep.json"), 0);
  EXPECT_EQ(shell_(fmt::format("'{}' -W error '{}' one sweep", python,
                               source("tests/tools/open_results.py").string())),
            0)
      << shell_.err;
}

TEST_F(Command, ExportsTextSoThatNoSpreadsheetRunsIt) {
  ASSERT_EQ(run("all.yaml --set samples=1024 --set 'word=choice([\"=one\"])' -o r.h5"), 0);
  EXPECT_EQ(shell_("tombola export r.h5 best"), 0);
  EXPECT_THAT(shell_.out,
              AllOf(testing::StartsWith("rank,value,sample,used,invalid,pair[0],pair[1],word\n"),
                    HasSubstr(",'=one\n")));
}

}  // namespace
}  // namespace tombola::test
