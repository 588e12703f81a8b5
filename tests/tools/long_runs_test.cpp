// What may go wrong in a long run, and that none of it costs work or changes a bit.
#include <random>
#include <set>

#include "core/formats/file.hpp"
#include "tests/tools/command.hpp"

namespace tombola::test {
namespace {

using LongRun = Command;

TEST_F(LongRun, GivesTheSameBitsAfterTwentyKills) {
  // The first run fills the cache, so that kills land in a run and not in the compiler.
  ASSERT_EQ(run("all.yaml --set samples=1000 -o r.h5"), 0) << shell_.err;
  std::mt19937 random(1);
  u64 saved = 0;
  int advances = 0;
  for (int kill = 0; kill < 20; ++kill) {
    // Most kills come soon after a checkpoint, in a round or in the next write; the rest at the start.
    const std::string wait =
        kill % 4 == 3 ? "" : "while [ r.h5 -ef before.h5 ] && kill -0 $!; do sleep 0.005; done;";
    ASSERT_EQ(
        shell_(fmt::format(
            "ln -f r.h5 before.h5; tombola run all.yaml --device {} --set samples=2^60 -o r.h5 "
            "--resume --checkpoint 1ms & {} sleep 0.{:03}; kill -KILL $!; wait $!",
            device(), wait, random() % 150)),
        137)
        << shell_.err;
    const u64 now = read_results_file(shell_.path("r.h5"))[0].samples;
    advances += now > std::exchange(saved, now) ? 1 : 0;
  }
  EXPECT_GE(advances, 15);
  const std::string rest = fmt::format("all.yaml --set samples={} ", saved + 100'003);
  ASSERT_EQ(run(rest + "-o r.h5 --resume"), 0) << shell_.err;
  ASSERT_EQ(run(rest + "-o whole.h5"), 0) << shell_.err;
  EXPECT_EQ(contents("r.h5"), contents("whole.h5"));
}

TEST_F(LongRun, GivesTheSameBitsInShardsAndWhenExtended) {
  ASSERT_EQ(run("all.yaml -o whole.h5"), 0) << shell_.err;
  const std::string whole = contents("whole.h5");
  for (int k = 0; k < 3; ++k) ASSERT_EQ(run(fmt::format("all.yaml --shard {0}/3 -o {0}.h5", k)), 0);
  std::string order = "012";
  do {
    ASSERT_EQ(shell_(fmt::format("tombola merge -o merged.h5 {}.h5 {}.h5 {}.h5", order[0], order[1],
                                 order[2])),
              0)
        << shell_.err;
    EXPECT_EQ(contents("merged.h5"), whole) << order;
  } while (std::ranges::next_permutation(order).found);

  ASSERT_EQ(run("all.yaml --set samples=1_000_003 -o longer.h5 --resume"), 0);
  ASSERT_EQ(run("all.yaml -o longer.h5 --resume"), 0) << shell_.err;
  EXPECT_EQ(contents("longer.h5"), whole);
}

TEST_F(LongRun, NamesAShardThatIsMissingRepeatedOrForeign) {
  for (int k = 0; k < 2; ++k) ASSERT_EQ(run(fmt::format("a.yaml --shard {0}/2 -o {0}.h5", k)), 0);
  ASSERT_EQ(run("a.yaml --shard 1/2 --set seed=1 -o other.h5"), 0);
  for (const auto& [parts, cause] :
       {std::pair("0.h5", "shard 1 of 2 is missing"),
        {"0.h5 1.h5 1.h5", "shard 1 is repeated"},
        {"0.h5 other.h5", "other.h5 is not a shard of the same run as 0.h5: seed differs"}}) {
    EXPECT_EQ(shell_(std::string("tombola merge -o merged.h5 ") + parts), 2);
    EXPECT_THAT(shell_.err, HasSubstr(cause));
  }
  EXPECT_FALSE(std::filesystem::exists(shell_.path("merged.h5")));
}

TEST_F(LongRun, ResumesNothingThatHasChanged) {
  shell_.write("d.csv", "v\n1\n2\n");
  ASSERT_EQ(shell_("tombola new input mine"), 0);
  const std::string start =
      "mine.yaml --set 'data.d=table(\"d.csv\")' --set 'outputs.spread=mean(x*d.v)' -o r.h5 "
      "--resume ";
  ASSERT_EQ(run(start), 0) << shell_.err;
  EXPECT_EQ(run(start + "--set 'x=mine(11)'"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("'x' in inputs differs"));
  ASSERT_EQ(shell_("sed -i s/2/3/ d.csv && echo // >> mine.hpp"), 0);
  EXPECT_EQ(run(start), 2);
  EXPECT_THAT(shell_.err, HasSubstr("the data file d.csv, the plugin mine.hpp differ"));
}

TEST_F(LongRun, KeepsWhatWasDoneWhenInterrupted) {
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

TEST_F(LongRun, StopsASweepOfShortPointsAndResumesIt) {
  const std::string sweep = "a.yaml --set samples=1000 --sweep k=$(seq -s , 100) ";
  EXPECT_EQ(shell_("tombola run --device " + device() + " " + sweep +
                   "--checkpoint 1ms -o r.h5 & until [ -e r.h5 ] || ! kill -0 $!; do sleep 0.01; "
                   "done; kill -TERM $!; wait $!"),
            143)
      << shell_.err;
  EXPECT_EQ(read_results_file(shell_.path("r.h5")).back().stopped_by, "signal");
  EXPECT_EQ(shell_("tombola show r.h5 && tombola report r.h5 -o r.html"), 0) << shell_.err;
  ASSERT_EQ(run(sweep + "-o r.h5 --resume"), 0) << shell_.err;
  EXPECT_THAT(
      read_results_file(shell_.path("r.h5")),
      testing::AllOf(testing::SizeIs(100), testing::Each(testing::Field(&Outcome::samples, 1000))));
}

TEST_F(LongRun, OnAFullDiskPrintsItsResultsAndLeavesTheEarlierFile) {
  ASSERT_EQ(run("a.yaml -o r.h5"), 0);
  const std::string earlier = read_file(shell_.path("r.h5"), 1 << 30);
  EXPECT_EQ(shell_("ulimit -f 8; tombola run a.yaml --set k=4 --set samples=2^60 --set "
                   "stop.time=0.5s --checkpoint 1ms "
                   "-o r.h5 --json --device " +
                   device()),
            1);
  EXPECT_THAT(shell_.err,
              testing::AllOf(HasSubstr("the run goes on"), HasSubstr("error: cannot write r.h5")));
  EXPECT_NEAR(json()["outputs"]["m"]["value"].get<double>(), 2, 1e-3);
  EXPECT_EQ(read_file(shell_.path("r.h5"), 1 << 30), earlier);
  EXPECT_NE(shell_("ls -A | grep part"), 0);
}

TEST_F(LongRun, FindsAnUnwritablePathBeforeItStarts) {
  EXPECT_EQ(run("a.yaml --set samples=2^60 -o /proc/r.h5"), 1);
  EXPECT_THAT(shell_.err, HasSubstr("cannot write /proc/r.h5"));
}

TEST_F(LongRun, LeavesAReaderItsOwnWholeFile) {
  ASSERT_EQ(run("a.yaml -o r.h5"), 0);
  EXPECT_EQ(shell_("cp r.h5 copy.h5; exec 3<r.h5; flock -x 3 && tombola run a.yaml --set k=4 -o "
                   "r.h5 && cmp - copy.h5 <&3"),
            0)
      << shell_.err;
  EXPECT_NEAR(read_results_file(shell_.path("r.h5"))[0].outputs[0]["value"].number(), 2, 0.01);
}

TEST_F(LongRun, EightRacingOnAColdCacheAllAgree) {
  ASSERT_EQ(shell_("export TOMBOLA_CACHE=$PWD/cache; seq 8 | xargs -P 8 -I K tombola run a.yaml -q "
                   "--set 'outputs.m=probability(y < 0.3)' --device " +
                   device()),
            0)
      << shell_.err;
  std::set<double> values;
  for (int k = 1; k <= 8; ++k)
    values.insert(read_results_file(shell_.path(fmt::format("results/a-00{}.h5", k)))[0]
                      .outputs[0]["value"]
                      .number());
  EXPECT_THAT(values, ElementsAre(DoubleNear(0.3, 0.02)));
}

TEST_F(LongRun, SurvivesADamagedCacheAndSaysWhenThereIsNoCompiler) {
  const std::string own = "TOMBOLA_CACHE=$PWD/cache tombola run a.yaml --device cpu --json";
  ASSERT_EQ(shell_(own), 0);
  const nlohmann::json first = json()["outputs"];
  ASSERT_EQ(shell_("truncate -s 5000 cache/*.so && " + own), 0);
  EXPECT_EQ(json()["outputs"], first);
  EXPECT_EQ(json()["compiled"], true);
  EXPECT_EQ(shell_("TOMBOLA_CXX=/absent " + own), 1);
  EXPECT_THAT(shell_.err, HasSubstr("compiler"));
}

}  // namespace
}  // namespace tombola::test
