// What the author of a plugin meets: new, verify, and the errors.
#include <nlohmann/json.hpp>
#include <numbers>

#include "core/plugin/registry.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

using testing::AllOf;
using testing::Not;

std::string plugin(const std::string& manifest, const std::string& code) {
  return fmt::format(
      "/*\ntombola: 1\n{}\n*/\n#include <cmath>\nnamespace tombola::plugins::mine {{\n{}\n}}\n",
      manifest, code);
}

void expect_verified(const std::string& name) {
  Shell shell;
  EXPECT_EQ(shell("tombola verify " + name), 0) << shell.out << shell.err;
  EXPECT_THAT(shell.out,
              HasSubstr(name == "all" || (name == "curand" && !has_gpu()) ? "skipped" : " ok\n"));
}

TEST(Verify, PassesTheBuiltInSamplers) {
  for (const std::string& name : Registry().names(Plugin::Kind::sampler)) expect_verified(name);
}

TEST(Verify, PassesTheBuiltInInputs) {
  for (const std::string& name : Registry().names(Plugin::Kind::input)) expect_verified(name);
}

TEST(Verify, PassesTheExamples) {
  for (const auto& entry : std::filesystem::directory_iterator(source("experiments")))
    expect_verified(entry.path());
}

TEST(Verify, NamesTheRuleThatIsBroken) {
  const std::string sampler = "sampler: mine\npoints: ";
  const std::string coordinate = "inline double coordinate(Point p, int d) ";
  const std::string ladder =
      "inline void unrank(u64 r, Items<double> x) { x[0] = r; }\n"
      "inline void draw(Random& random, Items<double> x) ";
  const std::string flat =
      "inline double quantile(double u) { return u; }\ninline double cdf(double x) { return x; }\n";
  const std::string ranked = "input: mine\nfrom: bits\nsize: 1\ncases: 32\nhas: ";
  for (const auto& [rule, manifest, code] : std::vector<std::array<std::string, 3>>{
           {"range", sampler + "random",
            coordinate + "{ return Random(p.seed, d, p.sample).below(4096) / 4096.0; }"},
           {"uniformity", sampler + "fixed",
            coordinate + "{ return std::fmod(p.index * 0.6180339887, 1); }"},
           {"independence", sampler + "random",
            coordinate + "{ return Random(p.seed, d, p.sample / 2).uniform(); }"},
           {"independence", sampler + "scrambled",
            coordinate + "{ return Random(p.seed, d, p.index).uniform(); }"},
           {"replay in any order", "input: mine",
            "inline double quantile(double u) { static int calls; return u + 1e-15 * (++calls % "
            "7); }"},
           {"quantile ascends", "input: mine",
            "inline double quantile(double u) { return -std::log(u); }"},
           {"cdf against quantile", "input: mine\nhas: [cdf]",
            "inline double quantile(double u) { return u * u; }\ninline double cdf(double x) { "
            "return x * x; }"},
           {"draw against cdf", "input: mine\nhas: [cdf, draw]",
            flat + "inline double draw(double u) { return 0.999 * (1 - u); }"},
           {"logpdf against quantile", "input: mine\nhas: [cdf, logpdf]",
            flat + "inline double logpdf(double) { return 1; }"},
           {"upper tail against lower", "input: mine\nhas: [cdf, survival]",
            flat + "inline double survival(double x) { return x; }"},
           // A table would hide this draw, if verify let the argument be data.
           {"draw against cdf",
            "input: mine\nparameters:\n  a: a number\nhas: [cdf, upper_quantile, draw]\ntabled_if: "
            "true\nexamples: [mine(1)]",
            "inline double quantile(double u, double) { return u; }\ninline double cdf(double x, "
            "double) { return x; }\n"
            "inline double upper_quantile(double u, double) { return 1 - u; }\ninline double "
            "draw(double u, double) { return u * u; }"},
           {"uniformity", ranked + "[unrank]", ladder + "{ x[0] = random.below(33) % 32; }"},
           {"unrank against next", ranked + "[unrank, next]",
            ladder + "{ x[0] = random.below(32); }\ninline bool next(Items<double> x) { x[0] += "
                     "x[0] == 15 ? 2 : 1; return x[0] < 32; }"},
           {"unrank against next", ranked + "[unrank, next]",
            ladder + "{ x[0] = random.below(32); }\ninline bool next(Items<double> x) { return "
                     "++x[0] < 33; }"},
           {"range", "function: mine\nparameters:\n  x: {default: -1}",
            "inline double call(double x) { return std::sqrt(x); }"}}) {
    Shell shell;
    shell.write("mine.hpp", plugin(manifest, code));
    EXPECT_EQ(shell("tombola verify mine.hpp"), 2) << code;
    EXPECT_THAT(shell.err, AllOf(HasSubstr("mine breaks"), HasSubstr(rule))) << code << shell.out;
  }
}

TEST(Verify, RejectsShufflesThatOnlyLookRandom) {
  Shell shell;
  const std::string command = "tombola verify " + source("tests/plugins/flawed.hpp").string();
  EXPECT_EQ(shell(command), 2);
  EXPECT_THAT(shell.err, HasSubstr("needs arguments"));
  for (const std::string call : {"flawed(8, butterfly)", "flawed(16, feistel)"}) {
    EXPECT_EQ(shell(command + " --call '" + call + "'"), 2);
    EXPECT_THAT(shell.err, HasSubstr("breaks a rule: uniformity")) << shell.out;
  }
}

TEST(New, WritesStartsThatRunAndVerify) {
  for (const auto& [kind, truth] :
       {std::pair<std::string, double>("experiment", 100.01 * std::numbers::pi),
        {"sampler", std::numbers::e - 1},
        {"input", 10},
        {"function", std::numbers::e - 1}}) {
    Shell shell;
    ASSERT_EQ(shell("tombola new " + kind + " mine"), 0) << shell.err;
    ASSERT_EQ(shell("tombola run mine.yaml --json --device " + device()), 0) << shell.err;
    const nlohmann::json average = nlohmann::json::parse(shell.out)["outputs"]["average"];
    EXPECT_NEAR(average["value"].get<double>(), truth, 5 * average["std_error"].get<double>());
    EXPECT_EQ(shell("[ ! -e mine.hpp ] || tombola verify mine.hpp"), 0) << shell.out << shell.err;
    EXPECT_EQ(shell("tombola new " + kind + " mine"), 2);
    EXPECT_THAT(shell.err, HasSubstr("exists already"));
  }
  EXPECT_EQ(Shell()("tombola new input my-input"), 2);
}

TEST(Plugins, AndEntriesMayHaveTheNamesOfBuiltIns) {
  Shell shell;
  ASSERT_EQ(
      shell(
          "tombola new input logistic && tombola new function laplace && tombola new function pdf"),
      0)
      << shell.err;
  // Only the new plugin has a parameter named location.
  shell.write(
      "a.yaml",
      "plugins: [logistic.hpp, laplace.hpp, pdf.hpp]\ndata:\n  sf: 2\n  gev: 3\ninputs:\n  cauchy: "
      "logistic(location=gev)\n  b: beta(sf, gev, min=0.1)\nmodel:\n  isf: laplace(1).steps + "
      "pdf(1).steps + "
      "sf(gev(0), cauchy) + b\n");
  EXPECT_EQ(shell("tombola sample a.yaml --count 1 --device " + device()), 0) << shell.err;
}

TEST(Plugins, ErrorsPointAtTheirOwnLines) {
  Shell shell;
  const std::string manifest = "function: mine\nparameters:\n  x: a number";
  const std::string check = "tombola check a.yaml --device " + device();
  shell.write("a.yaml",
              "plugins: [mine.hpp]\ninputs:\n  u: uniform()\noutputs:\n  m: mean(mine(u))\n");
  shell.write("mine.hpp", plugin(manifest, "inline double call(double x) { return y; }"));
  EXPECT_EQ(shell(check), 2);
  EXPECT_THAT(shell.err,
              AllOf(testing::ContainsRegex("mine.hpp[:(]9"), Not(HasSubstr("kernel.c"))));
  shell.write("mine.hpp", plugin(manifest, "inline double call(double x, double y) { return y; }"));
  EXPECT_EQ(shell(check), 2);
  EXPECT_THAT(shell.err,
              AllOf(HasSubstr("mine.hpp:2:1: error: "), HasSubstr("double call(double x)")));
}

TEST(Plugins, AResultThatWouldBeLostIsAnError) {
  Shell shell;
  shell.write("a.yaml",
              "plugins: [mine.hpp]\ninputs:\n  u: uniform()\nmodel:\n  y: mine(u)\noutputs:\n  m: "
              "mean(y)\n");
  shell.write("mine.hpp",
              plugin("function: mine\nparameters:\n  x: a number\nresults:\n  twice: number",
                     "inline void call(double x, double twice) { twice = 2 * x; }"));
  EXPECT_EQ(shell("tombola check a.yaml --device " + device()), 2);
  EXPECT_THAT(shell.err, HasSubstr("double& twice"));
}

TEST(Plugins, AFarUpperTailNeedsFunctionsOfItsOwn) {
  Shell shell;
  shell.write("a.yaml",
              "plugins: [mine.hpp]\ninputs:\n  x: mine(min=34)\noutputs:\n  m: mean(x)\n");
  shell.write("mine.hpp", plugin("input: mine\nhas: [cdf]",
                                 "inline double quantile(double u) { return -std::log(1 - u); }\n"
                                 "inline double cdf(double x) { return 1 - std::exp(-x); }"));
  EXPECT_EQ(shell("tombola check a.yaml"), 2);
  EXPECT_THAT(shell.err, HasSubstr("survival and upper_quantile"));
  EXPECT_EQ(shell("tombola check a.yaml --set 'x=mine(min=10)'"), 0) << shell.err;
}

TEST(Verify, TakesATruncatedCallAndRefusesSeveralDraws) {
  Shell shell;
  EXPECT_EQ(shell("tombola verify normal --call 'normal(0, 1, min=1)'"), 0)
      << shell.out << shell.err;
  EXPECT_EQ(shell("tombola verify normal --call 'normal(size=3)'"), 2);
  EXPECT_THAT(shell.err, HasSubstr("verify a call that gives one"));
}

TEST(Plugins, RecompileWhenAnIncludedHeaderChanges) {
  Shell shell;
  shell.write("a.yaml", "plugins: [mine.hpp]\ninputs:\n  u: uniform()\nmodel:\n  y: mine(u)\n");
  shell.write("mine.hpp", "#include \"factor.hpp\"\n" +
                              plugin("function: mine\nparameters:\n  x: a number",
                                     "inline double call(double) { return factor; }"));
  for (const std::string factor : {"2", "3"}) {
    shell.write("factor.hpp", "constexpr double factor = " + factor + ";\n");
    EXPECT_EQ(shell("tombola sample a.yaml --count 1 --device " + device()), 0) << shell.err;
    EXPECT_THAT(shell.out, testing::EndsWith("," + factor + "\n"));
  }
}

}  // namespace
}  // namespace tombola::test
