#include "tests/tools/command.hpp"

namespace tombola::test {
namespace {

using testing::AllOf;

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

TEST_F(Command, ShowsEachStageOfTheCompilerWithAndWithoutItsPasses) {
  const std::string check = "tombola check a.yaml --set 'y=x^2' --show ";
  EXPECT_EQ(shell_(check + "ir"), 0) << shell_.err;
  EXPECT_THAT(shell_.out, AllOf(HasSubstr("= *(%"), HasSubstr("sink Moments(")));
  EXPECT_EQ(shell_("TOMBOLA_PASSES=none " + check + "ir"), 0);
  EXPECT_THAT(shell_.out, HasSubstr("= ^(%"));
  EXPECT_EQ(shell_(check + "loops"), 0);
  EXPECT_THAT(shell_.out, HasSubstr("for each step of samples:"));
  EXPECT_EQ(shell_(check + "source"), 0);
  EXPECT_THAT(shell_.out, HasSubstr("TOMBOLA_ENTRY("));
  EXPECT_EQ(shell_("TOMBOLA_PASSES=off " + check + "ir"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("TOMBOLA_PASSES must be all or none"));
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

TEST_F(Command, GivesTheSameBitsWithoutVectorInstructions) {
  const std::string command =
      "tombola run all.yaml --device cpu --set samples=50000 "
      "--set 'inputs.group=shuffle((1..40) < 12)' "
      "--set 'outputs.group_sum=sd(group @ sin(1..40))' -q -o ";
  ASSERT_EQ(shell_(command + "best.h5 && TOMBOLA_CPU_FLAGS=-O1 " + command + "plain.h5"), 0)
      << shell_.err;
  EXPECT_EQ(contents("plain.h5"), contents("best.h5"));
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("avx512f")) return;
  ASSERT_EQ(shell_("TOMBOLA_CPU_FLAGS=-march=x86-64-v3 " + command + "narrow.h5"), 0) << shell_.err;
  EXPECT_EQ(contents("narrow.h5"), contents("best.h5"));
#endif
}

TEST_F(Command, ReadsStandardInputAndAddsEntries) {
  ASSERT_EQ(run("- --set data.j=3 --set 'outputs.most=max(j)' --json < a.yaml"), 0) << shell_.err;
  EXPECT_EQ(json()["outputs"]["most"]["value"], 3);
  EXPECT_EQ(json()["file"], "results/stdin-001.h5");
}

TEST_F(Command, WritesTheReferenceAndTheSchemaThatTheDocsHold) {
  for (const auto& [format, file] :
       {std::pair("markdown", "docs/reference.md"), {"schema", "docs/experiment.schema.json"}}) {
    ASSERT_EQ(shell_(std::string("tombola list --format ") + format), 0);
    EXPECT_TRUE(shell_.out == read_file(source(file), 1 << 20))
        << "run: tombola list --format " << format << " > " << file;
  }
}

TEST_F(Command, ExportsTextSoThatNoSpreadsheetRunsIt) {
  ASSERT_EQ(run("all.yaml --set samples=1024 --set 'word=choice([\"=one\"])' -o r.h5"), 0);
  EXPECT_EQ(shell_("tombola export r.h5 best"), 0);
  EXPECT_THAT(shell_.out,
              AllOf(testing::StartsWith("rank,value,sample,used,invalid,pair[0],pair[1],word\n"),
                    HasSubstr(",'=one\n")));
}

TEST_F(Command, ExportsEveryShownValueWhateverItsName) {
  ASSERT_EQ(run("a.yaml --set model.hedges=2 --set model.labels=3 --set model.value=4 --set "
                "'outputs.t=top(y, 1, show=[hedges, labels, value])' -o r.h5"),
            0)
      << shell_.err;
  EXPECT_EQ(shell_("tombola export r.h5 t"), 0);
  EXPECT_THAT(shell_.out, AllOf(HasSubstr(",hedges,labels,show_value\n"), HasSubstr(",2,3,4\n")));
}

}  // namespace
}  // namespace tombola::test
