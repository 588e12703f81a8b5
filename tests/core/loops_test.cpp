// Functions, included files and loops.
#include <cmath>
#include <numeric>

#include "tests/tools/command.hpp"

namespace tombola::test {
namespace {

TEST(Functions, TakeArgumentsByPositionOrNameAndReturnParts) {
  const auto values = sampled(R"(
data:
  k: 10
  scaled(x, by=2, plus=by + k): by*x + plus
  exp(x): x + 1
  both(v):
    k: sum(v)
    return: {total: k, share: v/k}
inputs:
  u: uniform()
model:
  a: scaled(1)
  b: scaled(plus=0, x=[1, 2], by=3)
  c: exp(1)
  d: both([1, 3]).share + both([1, 3]).total + k
)",
                              0, 1);
  EXPECT_THAT(values.at("a"), ElementsAre(14));
  EXPECT_THAT(values.at("b"), ElementsAre(3, 6));
  EXPECT_THAT(values.at("c"), ElementsAre(2));
  EXPECT_THAT(values.at("d"), ElementsAre(14.25, 14.75));
}

TEST(Functions, LeaveTheNewWordsFreeAsNames) {
  const std::string yaml =
      "data: {include: 1, root: 2, step: 3, start: 4}\ninputs: {u: uniform()}\nmodel: {y: include "
      "+ root + step + start}\n";
  EXPECT_THAT(sampled(yaml, 0, 1, {"include=5"}).at("y"), ElementsAre(14));
}

TEST(Loops, RefuseBadInputAtItsLine) {
  std::string doubling = "  f0(x): sin(x)\n";
  for (int k = 1; k < 30; ++k)
    doubling += fmt::format("  f{0}(x): f{1}(x) + f{1}(x + 1)\n", k, k - 1);
  const std::string loop = "  a:\n    start: {x: 0}\n";
  for (const auto& [model, cause] : std::vector<std::pair<std::string, std::string>>{
           {"  f(n): g(n)\n  g(n): f(n)\n", ":3:3: error: 'f' calls itself through 'g'"},
           {doubling + "  y: f29(u)\n", "over 200,000 operations"},
           {"  f(x): normal()\n  y: f(1)\n", ":3:9: error: normal is a random draw"},
           {"  f(x):\n    y: x\n", "needs a last line that starts with return"},
           {"  f(x, x): x\n", "'x' is already a parameter"},
           {loop + "    steps: 2\n    repeat: {x: [1, 2]}\n",
            ":6:14: error: 'x' starts as a single value"},
           {loop + "    untill: x > 1\n    repeat: {x: 1}\n", "did you mean 'until'"},
           {loop + "    repeat: {x: 1}\n", "would never end"},
           {loop + "    until: 10\n    repeat: {x: 1}\n", "to count passes, write steps"},
           {loop + "    until: uniform() > 0.5\n    repeat: {x: 1}\n",
            ":5:12: error: uniform is a random draw"},
           {loop + "    until: x > [1, 2]\n    repeat: {x: 1}\n", "use any or all"},
           {loop + "    while: x < 1\n    limit: 9\n    repeat: {x: x}\n",
            "had not ended after 9 passes"},
           {loop + "    while: x < u\n    repeat: {x: 1}\n  y: a.path.x\n",
            "needs a steps that is data"},
           {"  a:\n    start: {path: 0}\n    steps: 1\n    repeat: {path: 1}\n",
            "needs another name"},
           {"  a:\n    start: {v: zeros(2)}\n    steps: 1\n    repeat:\n      v[2]: 1\n",
            ":7:9: error:"}}) {
    EXPECT_THAT(error_of("inputs: {u: uniform()}\nmodel:\n" + model), HasSubstr(cause));
  }
  EXPECT_THAT(error_of("inputs: {n: poisson(2), x: 'normal(size=n)'}"), HasSubstr("use a loop"));
}

TEST(Loops, RunTheirLinesInOrderAndRepeatTheLastValueOfAPath) {
  const auto values = sampled(R"(
data:
  cubes:
    start: {total: 0}
    steps: 4
    repeat: {total: total + step^3}
inputs:
  top: integers(3, 3)
model:
  pair:
    start: {v: [0, 1], M: eye(2)}
    steps: 6
    while: v[0] < top
    repeat:
      v: "[v[1], sum(v)]"
      M[0, 1]: M[0, 1] + 1
      M[0, 1]: 2*M[0, 1]
  path: pair.path.v
  others: "[pair.steps, pair.M[0, 1], cubes.total]"
)",
                              0, 1);
  EXPECT_THAT(values.at("path"), ElementsAre(1, 1, 1, 2, 2, 3, 3, 5, 3, 5, 3, 5));
  EXPECT_THAT(values.at("others"), ElementsAre(4, 30, 36));
}

TEST(Loops, DrawAfreshForEachCallPassAndInnerLoop) {
  const Ran ran(R"(
samples: 2^16
model:
  noise(): normal()
  walk(n):
    w:
      start: {x: 0}
      steps: n
      repeat: {x: x + noise() - noise() + sum(normal(size=3))}
    return: w.x
  outer:
    start: {x: 0, same: 0, last: 0}
    steps: 3
    repeat:
      x: x + walk(2) - walk(2)
      first: shuffle(0..9)[0] + resample(0..9)[0]*10 + multinomial(1, [0.5, 0.5])[0]*100
      same: same + (step > 0 and first == last)
      last: first
outputs:
  spread: var(outer.x)
  same: mean(outer.same)
)");
  EXPECT_TRUE(ran.covers("spread", 3 * 2 * 2 * 5, 0.5));
  EXPECT_TRUE(ran.covers("same", 2.0 / 200, 1e-3));
}

constexpr auto gambler = R"(
inputs:
  stake: integers(10, 10)
model:
  game:
    start: {purse: stake}
    repeat:
      purse: purse + 2*bernoulli(0.45) - 1
    until: purse == 0 or purse == 2*stake
  length: game.steps
outputs:
  wins: probability(game.purse == 20)
  length: mean(length)
)";

TEST(Loops, GiveTheGamblersRuin) {
  for (const std::string sampler : {"philox", "sobol"}) {
    const Ran ran(gambler, {"samples=2^16", "sampler=" + sampler});
    const double wins = 1 / (1 + std::pow(0.55 / 0.45, 10));
    EXPECT_TRUE(ran.covers("wins", wins, 2e-3));
    EXPECT_TRUE(ran.covers("length", (10 - 20 * wins) / 0.1, 0.4));
  }
  EXPECT_THAT(error_of(gambler, {"sampler=all"}), HasSubstr("cannot be enumerated"));
}

TEST(Loops, PackTheirSamplesWithoutChangingAny) {
  const Numbers lengths = sampled(gambler, 0, 5001).at("length");
  const Ran ran(gambler, {"samples=5001"}, 1);
  EXPECT_NEAR(ran["length.value"], std::reduce(lengths.begin(), lengths.end()) / 5001, 1e-11);
  EXPECT_EQ(ran.digits(), Ran(gambler, {"samples=5001"}, 3).digits());
}

TEST(Loops, AKnockedOutPathStopsWithoutChangingTheResult) {
  const std::string yaml = R"(
inputs:
  z: normal(size=101)
  n: poisson(3)
  w: uniform(size=12)
model:
  x: cumsum(z)
  y: where(min(x) > -3, max(x) + x[-1], 1) + sum(w[(1..12) <= n])
outputs:
  y: mean(y)
)";
  const auto values = sampled(yaml, 0, 3000);
  double total = 0;
  for (i64 k = 0; k < 3000; ++k) {
    const auto x = std::span(values.at("x")).subspan(101 * k, 101);
    total += std::ranges::min(x) > -3 ? std::ranges::max(x) + x.back() : 1;
    const auto w = values.at("w").begin() + 12 * k;
    total += std::reduce(w, w + std::min(std::lround(values.at("n")[k]), 12L));
  }
  EXPECT_NEAR(Ran(yaml, {"samples=3000"})["y.value"], total / 3000, 1e-11);
}

TEST_F(Command, ShowsTheCallsThatLedToAnError) {
  shell_.write(
      "a.yaml",
      "inputs: {u: uniform()}\nmodel:\n  f(x): x + q\n  g(x): f(x)\noutputs: {m: mean(g(u))}\n");
  EXPECT_EQ(run("a.yaml"), 2);
  for (const char* const line : {":3:13: error: unknown name 'q'", ":4:9: note: in this call of f",
                                 ":5:19: note: in this call of g"})
    EXPECT_THAT(shell_.err, HasSubstr(line));
}

TEST_F(Command, SaysWhyALoopMadeASampleInvalid) {
  shell_.write("a.yaml", R"(
samples: 4
inputs: {u: uniform()}
model:
  chain:
    start: {x: u, v: zeros(3)}
    while: x < 2
    limit: 100
    repeat:
      x: x*x
      v[0*u]: 1
outputs: {m: mean(chain.x)}
)");
  for (const auto& [change, cause] : std::vector<std::pair<std::string, std::string>>{
           {"seed=1", "the loop 'chain' had not ended after 100 passes"},
           {"chain.while=sqrt(x - 1) < 2", "the condition of the loop 'chain' was NaN"},
           {"chain.repeat.v[u + 3]=1", "this index was not a whole number from 0 to 2"},
           {"chain.repeat.x=normal(0, x - 1)", "sd must not be negative"},
           {"model={step: 1, chain: {start: {x: u}, steps: 2, repeat: {x: sqrt(-step)}}}",
            "and not your entry 'step'"},
           {"chain.steps=u - 2", "the steps of the loop 'chain' were not a whole number"}}) {
    EXPECT_EQ(run("a.yaml --set '" + change + "'"), 3) << shell_.err;
    EXPECT_THAT(shell_.err, HasSubstr(cause));
  }
}

TEST_F(Command, GivesUpAnEndlessLoopOnASignalAndSavesTheRest) {
  // About one sample in 2^20 does not end, and none of the first 2^15 is such.
  shell_.write("a.yaml", R"(
samples: 2^40
inputs: {u: uniform()}
model:
  outer:
    start: {x: u}
    while: u < 2^-20
    limit: 2^32
    repeat:
      inner: {start: {y: x}, steps: 10^6, repeat: {y: sin(y)}}
      x: inner.y
outputs: {m: mean(outer.x)}
)");
  ASSERT_EQ(run("a.yaml -o r.h5 --set samples=2^15"), 0) << shell_.err;
  EXPECT_EQ(run("a.yaml -o r.h5 --resume --quiet & sleep 4; kill -TERM $!; wait $!"), 128 + 15)
      << shell_.err;
  ASSERT_EQ(shell_("tombola show --json r.h5"), 0) << shell_.err;
  EXPECT_EQ(json()["stopped_by"], "signal");
  EXPECT_EQ(json()["outputs"]["m"]["used"], json()["samples"]);
  EXPECT_NEAR(json()["outputs"]["m"]["value"], 0.5, 0.01);
}

TEST_F(Command, IncludesFilesOnceAndChecksThemOnResuming) {
  std::filesystem::create_directory(shell_.path("parts"));
  shell_.write("parts/t.csv", "k\n3\n");
  shell_.write("parts/base.yaml", "data:\n  k: table('t.csv').k[0]\n");
  shell_.write("parts/more.yaml", "include: base.yaml\ndata:\n  f(x): k*x\n");
  shell_.write("a.yaml",
               "include: [parts/more.yaml, parts/base.yaml]\ninputs: {u: 'integers(2, "
               "2)'}\noutputs: {m: mean(f(u))}\n");
  ASSERT_EQ(run("a.yaml --json -o r.h5"), 0) << shell_.err;
  EXPECT_EQ(json()["outputs"]["m"]["value"], 6);
  ASSERT_EQ(run("a.yaml --json --set k=4"), 0) << shell_.err;
  EXPECT_EQ(json()["outputs"]["m"]["value"], 8);
  shell_.write("parts/more.yaml", "include: base.yaml\ndata:\n  f(x): k + x\n");
  EXPECT_EQ(run("a.yaml -o r.h5 --resume"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("the included file parts/more.yaml"));
  shell_.write("parts/base.yaml", "include: ../a.yaml\n");
  EXPECT_EQ(run("a.yaml"), 2);
  EXPECT_THAT(shell_.err, HasSubstr("would include itself"));
}

}  // namespace
}  // namespace tombola::test
