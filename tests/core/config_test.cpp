#include "core/plan/plan.hpp"
#include "core/support/hdf5.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

using testing::AllOf;

TEST(Experiment, MistakesInTheFileNameTheirPlaceAndCause) {
  const std::string start = "inputs:\n  x: uniform()\n";
  const std::vector<std::array<std::string, 3>> cases{
      {start + "model:\n  radius: 1\n  area: pi*raduis^2\n", ":5:12:", "did you mean 'radius'"},
      {start + "model:\n  ρ: \"1 +\n    oops\"\n", ":5:5:", "unknown name 'oops'"},
      {"sampels: 1\n" + start, ":1:1:", "'samples'"},
      {start + "  x: normal()\n", ":3:3:", "duplicate key"},
      {start + "---\nseed: 1\n", ":4:1:", "second YAML document"},
      {start + "data:\n  a: &a [*a]\n", ":4:", "alias"},
      {"inputs: {x: uniform(0, 1)}\n", ":1:13:", "quote the whole value"},
      {start + "data:\n  a: [1, 2]/3\n", ":4:", "a: \"[1, 2]/3\""},
      {start + "model:\n  a: !x\n", ":4:6:", "write 'not'"},
      {"title: \"open\n" + start, ":1:8:", "never closed"},
      {start + "model:\n  a: b\n  b: a + x\n", ":4:3:", "'a', 'b' are defined by each other"},
      {"data:\n  b: each(t, 3, a[t-1])\ninputs:\n  a: each(t, 3, b[t-1])\n", ":4:6:", "one draw"},
      {"data:\n  C: column(1..0)*(1..0)\ninputs:\n  x: mvnormal(0, C)\n", ":4:6:", "some items"},
      {start + "model:\n  x: 1\n", ":4:3:", "already a name in inputs"},
      {start + "model:\n  seed: 1\n", ":4:3:", "key of the experiment"},
      {start + "data:\n  a: x\n", ":4:3:", "move it to model"},
      {start + "samples: 2.5\n", ":3:10:", "whole number"},
      {start + "seed: 2^64\n", ":3:7:", "2^64 - 1"},
      {start + "outputs:\n  m: x + 1\n", ":4:8:", "mean(x)"},
      {"inputs:\n  x: normal(0, -1)\n", ":2:16:", "sd is -1"},
      {"inputs:\n  x: normal(sigma=2)\n", ":2:", "normal(mean=0, sd=1"},
      {"inputs:\n  x: exponential(2)\n", ":2:", "by name"},
      {"sampler: halton(scramble=false)\nreplicates: 4\n" + start, ":2:13:", "replicates"},
      {"sampler: latin\nstop: {time: 1s}\n" + start, ":2:", "cannot stop early"},
      {"sampler: all\n" + start, ":3:6:", "uniform"},
      {"sampler: all\ninputs:\n  x: composition(1000, 50)\n", ":1:10:", "sampler: philox"},
      {"inputs:\n  x: composition(20, 3, max=5)\n", ":2:", "add up to 15"},
      {"inputs:\n  x: mvnormal([0, 0], [[1, 2], [2, 1]])\n", ":2:", "entry [0, 1] is 2"},
      {start + "  y: uniform()\n  z: uniform()\ncorrelations: [[x, y, 0.9], [x, z, 0.9], [y, z, "
               "-0.9]]\n",
       ":5:", "eigenvalue -0.8"},
      {start + "  y: normal(x)\noutputs:\n  s: sensitivity(y)\n", ":5:", "independent inputs"},
      {",", ":1:", "YAML"}};
  for (const auto& [yaml, place, cause] : cases)
    EXPECT_THAT(error_of(yaml), AllOf(HasSubstr(place), HasSubstr(cause))) << yaml;
}

TEST(Experiment, SeedsAndSampleCountsAreExactTo64Bits) {
  const Experiment experiment = parse_experiment(
      "seed: 2^64 - 1\nsamples: 9_007_199_254_740_993\ninputs: {x: uniform()}", "a.yaml");
  EXPECT_EQ(experiment.seed, 18446744073709551615UL);
  EXPECT_EQ(experiment.samples, 9007199254740993UL);
}

class Tables : public testing::Test {
 protected:
  std::string yaml(std::string_view table, const std::string& formula,
                   const std::string& options = "") {
    files_.write("t.csv", table);
    return fmt::format("data:\n  d: table('{}'{})\n  v: {}\ninputs:\n  u: uniform()\n",
                       files_.path("t.csv").string(), options, formula);
  }
  static Numbers value_of(const std::string& text) {
    const auto plan = make_plan(parse_experiment(text, "a.yaml"));
    return plan->graph[plan->variables[1].term.node].value->items;
  }

  Shell files_;
};

TEST_F(Tables, ReadTheSameHoweverTheyWereSaved) {
  using namespace std::string_view_literals;
  for (const std::string_view table :
       {"g,x\na,1.5\nb,-2\n"sv, "\ufeffg;x\r\na;1,5\r\nb;-2\r\n;\r\n"sv, "g\tx\ra\t1.5\rb\t-2"sv,
        "Trial 3,\n\ng , x\n a ,\"1.5\"\n\nb, -2\n"sv,
        "\"g\",\"x\"\n\"1\",\"a\",1.5\n\"2\",\"b\",-2\n"sv, "g\xfc,x\na,1.5\nb,-2\n"sv,
        "x\n1,5\n-2\n"sv, "sep=;\ng;x\na;1.5\nb;-2\n"sv,
        "\xff\xfex\0\n\0001\0.\0005\0\n\0-\0002\0"sv}) {
    EXPECT_THAT(value_of(yaml(table, "d.x")), ElementsAre(1.5, -2)) << table;
  }
}

TEST_F(Tables, ABadCellMattersOnlyInAColumnThatIsUsed) {
  constexpr std::string_view table = "dose,response\n1,2.5\n2,\n3,4.5\n";
  EXPECT_THAT(value_of(yaml(table, "d.dose")), ElementsAre(1, 2, 3));
  EXPECT_THAT(error_of(yaml(table, "d.response")),
              AllOf(HasSubstr("t.csv:3:3"), HasSubstr("'response'")));
  EXPECT_THAT(value_of(yaml(table, "d.dose + d.response", ", missing=drop")),
              ElementsAre(3.5, 7.5));
}

TEST_F(Tables, AShortOrMissingFirstRowIsNoTitle) {
  EXPECT_THAT(value_of(yaml("1,\n2,3\n4,5\n6,7\n", "d.column1", ", header=false")),
              ElementsAre(1, 2, 4, 6));
  EXPECT_THAT(value_of(yaml("x\nNA\n1\n2\n3\n", "d.x", ", missing=drop")), ElementsAre(1, 2, 3));
}

TEST_F(Tables, ReadInsideIndicesAreEachTheirOwn) {
  files_.write("a.csv", "i\n0\n2\n");
  files_.write("b.csv", "i\n3\n3\n4\n1\n");
  EXPECT_THAT(value_of(fmt::format(
                  "data:\n  y: sum((1..5)[table('{}').i])\n  z: sum((1..5)[table('{}').i])\n"
                  "inputs:\n  u: uniform()\n",
                  files_.path("a.csv").string(), files_.path("b.csv").string())),
              ElementsAre(15));
}

TEST_F(Tables, AWordIsNoNameOfTheExperiments) {
  EXPECT_THAT(value_of(yaml("a\tb\n1\t2\n", "d.b\n  tab: d.a", ", delimiter=tab") +
                       "  normal: normal\n  affine: bijection(5, method=affine)\n"),
              ElementsAre(2));
}

TEST_F(Tables, AnAmbiguousNumberAsksForTheOptionThatSettlesIt) {
  constexpr std::string_view table = "g;x\na;1,234\nb;2\n";
  EXPECT_THAT(error_of(yaml(table, "d.x")), HasSubstr("decimal="));
  EXPECT_THAT(value_of(yaml(table, "d.x", ", decimal=','")), ElementsAre(1.234, 2));
  EXPECT_THAT(value_of(yaml(table, "d.x", ", decimal='.'")), ElementsAre(1234, 2));
}

TEST_F(Tables, LabelsThatDifferOnlyInCaseGetAWarning) {
  const auto plan =
      make_plan(parse_experiment(yaml("g,x\nctrl,1\nCtrl,2\n", "d.g == 'ctrl'"), "a.yaml"));
  EXPECT_THAT(plan->warnings,
              ElementsAre(AllOf(HasSubstr("t.csv:3:1: warning:"), HasSubstr("'Ctrl'"))));
}

TEST_F(Tables, AMatrixKeepsItsLabels) {
  constexpr std::string_view table = "name,a,b\na,1,2\nb,3,4\n";
  EXPECT_THAT(value_of(yaml(table, "matrix(d)['b', 'a']")), ElementsAre(3));
  EXPECT_THAT(error_of(yaml(table, "mean(matrix(d)) + mean(matrix(d))[[1, 0]]")),
              HasSubstr("another order"));
  EXPECT_THAT(error_of(yaml(table, "matrix(d)"), {"u=shuffle(v)"}), HasSubstr("M[p, p]"));
}

TEST_F(Tables, ADatasetComesFromHdf5) {
  const Numbers items{1, 2, 3, 4, 5, 6};
  files_.write("d.h5",
               hdf5::file_image([&](hid_t file) { hdf5::write(file, "m", {2, 3}, items.data()); }));
  const std::string file = files_.path("d.h5");
  EXPECT_THAT(value_of(yaml("x\n1\n", "dataset('" + file + "', '/m')[1]")), ElementsAre(4, 5, 6));
  EXPECT_THAT(error_of(yaml("x\n1\n", "dataset('" + file + "', '/other')")),
              HasSubstr("nothing at '/other'"));
}

}  // namespace
}  // namespace tombola::test
