// The functions of arrays, on the host and in kernels. The figures are numpy's and scipy's.
#include <cmath>

#include "core/backend/cuda/cuda.hpp"
#include "core/run/simulation.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

using Expected = std::vector<std::pair<std::string, Numbers>>;

/// Checks each formula twice: with `one` as an input, and as data, which the host computes.
void expect_values(const std::string& model, const Expected& expected, double tolerance = 1e-13,
                   const Overrides& overrides = {}) {
  std::string entries = "model:\n" + model;
  for (std::size_t k = 0; k < expected.size(); ++k)
    entries += fmt::format("  f{}: {}\n", k, expected[k].first);
  for (const std::string start :
       {"inputs:\n  one: normal(1, 0)\n", "data:\n  one: 1\ninputs:\n  unused: uniform(0, 1)\n"}) {
    const auto values = sampled(start + entries, 0, 1, overrides);
    for (std::size_t k = 0; k < expected.size(); ++k) {
      const auto& [formula, numbers] = expected[k];
      const Numbers& found = values.at(fmt::format("f{}", k));
      ASSERT_EQ(found.size(), numbers.size()) << formula;
      for (std::size_t i = 0; i < found.size(); ++i) {
        const double reach =
            std::isfinite(numbers[i]) ? tolerance * (1 + std::fabs(numbers[i])) : 0;
        EXPECT_THAT(found[i], testing::NanSensitiveDoubleNear(numbers[i], reach))
            << formula << ", item " << i << ", with " << start;
      }
    }
  }
}

constexpr const char* matrices =
    "  A: one*[[0, 2, 1], [1, -1, 4], [3, 0.5, -2]]\n"
    "  X: one*[[1, 0.5], [1, 1.5], [1, 4], [1, -2]]\n"
    "  y: one*[1, 2, 2.5, -1]\n";

Expected factorisations() {
  const Numbers x{1.142857142857143, 0.3492063492063492, 0.3015873015873016};
  const Numbers fit{0.5304054054054056, 0.5945945945945947};
  return {{"solve(A, [1, 2, 3])", x},
          {"inv(A)[0]", {0, 1.0 / 7, 2.0 / 7}},
          {"det(A)", {31.5}},
          {"solve(X, y)", fit},
          {"solve([[1, 0.5], [1, 1.5], [1, 4], [1, -2]], y)", fit},
          {"solve(X[y > 0], y[y > 0])", {1.0641025641025648, 0.3846153846153847}},
          {"cholesky(one*[[4, 2, 0.4], [2, 3, 1], [0.4, 1, 2]])",
           {2, 0, 0, 1, std::sqrt(2), 0, 0.2, 0.565685424949238, 1.2806248474865698}}};
}

TEST(Arrays, FactorisationsAreNumpysInBothPrecisions) {
  expect_values(matrices, factorisations());
  expect_values(matrices, factorisations(), 1e-6, {"precision=single"});
}

TEST(Arrays, TheUnitsOfColumnsDoNotMatter) {
  const Numbers x{1.142857142857143, 0.3492063492063492, 0.3015873015873016};
  expect_values(std::string(matrices) + "  u: [1e-200, 3e200, 7e150]\n",
                {{"solve(A*u, [1, 2, 3])*u", x},
                 {"solve(A*column([1e-100, 1, 1e100]), [1e-100, 2, 3e100])", x},
                 {"solve(X*u[0..1], y)*u[0..1]", {0.5304054054054056, 0.5945945945945947}},
                 {"solve([[1, 0.5], [1, 1.5], [1, 4], [1, -2]]*u[0..1], y)*u[0..1]",
                  {0.5304054054054056, 0.5945945945945947}},
                 {"solve([[0, 2, 1], [1, -1, 4], [3, 0.5, -2]]*u, one*[1, 2, 3])*u", x},
                 {"det(A*[1e200, 1e200, 1e-300])/1e100", {31.5}},
                 {"inv(A*u)[0]*u[0]", {0, 1.0 / 7, 2.0 / 7}}});
}

TEST(Arrays, EverySingularSampleIsNaN) {
  const Ran ran(
      "samples: 2^14\ninvalid: skip\ninputs:\n  a: normal(size=3)\n  b: normal(size=3)\n"
      "  c: normal(size=3)\n  t: normal(size=30)\noutputs:\n"
      "  rows: mean(solve([a, b, 0.3*a + c[0]*b], c)[0])\n"
      "  columns: mean(inv(transpose([a, b, 0.3*a + c[0]*b]))[0, 0])\n"
      "  tall: mean(solve(transpose([ones(30), t, 0.1 + c[0]*t]), t)[0])\n"
      "  data: mean(solve([[1, 2], [2, 4]], c[0..1])[0])\n"
      "  regular: max(max(abs([a, b, c] @ solve([a, b, c], a) - a)))\n");
  for (const std::string name : {"rows", "columns", "tall", "data"})
    EXPECT_EQ(ran[name + ".invalid"], 1 << 14) << name;
  EXPECT_EQ(ran["regular.invalid"], 0);
  EXPECT_LT(ran["regular.value"], 1e-9);
}

TEST(Arrays, ReductionsHandleSelectionsRowsAndNaN) {
  expect_values("  v: one*[3, 1, 4, 1, 5, 9, 2, 6]\n  M: one*[[1, 5, 2], [7, 0, 7]]\n",
                {{"concat(argmin(v), argmax(v), argmin(v[v > 2]), argmax(v[v < 5]))", {1, 5, 0, 2}},
                 {"concat(argmin(v[v > 9]), argmax(sqrt(v - 2)))", {NAN, NAN}},
                 {"concat(argmax(M), argmax(M, axis=1), max(M, axis=1))", {1, 0, 1, 1, 0, 5, 7}},
                 {"cummin(v)", {3, 1, 1, 1, 1, 1, 1, 1}},
                 {"cummax(M, axis=1)", {1, 5, 5, 7, 7, 7}},
                 {"quantile(v, [0.1, 0.35, 0.9])", {1, 2.45, 6.9}},
                 {"concat(quantile(v[v > 2], 0.3*one), quantile(v[v > 9], 0))", {4.2, NAN}},
                 {"quantile(M, 0.25, axis=1)", {1.5, 3.5}},
                 {"concat(logsumexp(v), logsumexp(v[v < 4]), logsumexp(-inf*v), logsumexp(inf*v))",
                  {9.075944055342179, 3.4938117090722387, -HUGE_VAL, HUGE_VAL}}});
}

TEST(Arrays, AreBuiltAndInterpolatedAsInNumpy) {
  expect_values(
      "  v: one*(1..10)\n  xs: one*[0, 1, 1, 3]\n",
      {{"concat(0, v, v[8..9], 2*v)[[0, 1, 10, 11, 13, -1]]", {0, 1, 10, 9, 2, 20}},
       {"sum(concat(v[v > 8], 100, v[v < 3]))", {122}},
       {"concat(diag(v[1..2]), ones(2), zeros(1, 2))", {2, 0, 0, 3, 1, 1, 0, 0}},
       {"diag(one*eye(2, 3))", {1, 1}},
       {"linspace(one, 2, 5)", {1, 1.25, 1.5, 1.75, 2}},
       {"interp([-inf, 0.5, 1, 2, 3, inf], xs, [10, 20, 40, 0])", {10, 15, 40, 20, 0, 0}},
       {"interp(one*[0, 0.5, 1], [0, 1, 2], [1, 2, inf])", {1, 1.5, 2}},
       {"interp([2, 5, 11], v[v % 4 == 0], (v^2)[v % 4 == 0])", {16, 28, 64}},
       {"interp(sqrt(-one), [0, 1], [0, 1])", {NAN}},
       {"interp(one*[0.5, 2], 25, [0, 1], [10, 20, 30], [[1, 2, 3], [5, 6, 9]])", {5, 7.5}}});
}

TEST(Arrays, GroupsComeInTheOrderOfTheData) {
  expect_values(
      "  v: one*[3, 1, 4, 1, 5, 9, 2, 6]\n  few: [2, 1, 2, 1, 2, 1, 2, 2]\n"
      "  many: [7, 3, 7, 1, 0, 3, 5, 7]\n",
      {{"sum(v, by=many)", {13, 10, 1, 5, 2}},
       {"median(v, by=many)", {4, 5, 1, 5, 2}},
       {"var(v, by=few)", {2.5, 64.0 / 3}},
       {"mean(v[v != 5], by=few[v != 5])", {3.75, 11.0 / 3}},
       {"len(v[v > 2], by=few[v > 2])", {4, 1}},
       {"all(v > 2, by=many)", {1, 0, 0, 1, 0}},
       {"sum([v, -v], axis=1, by=few)", {20, 11, -20, -11}},
       {"max(transpose([v, -v]), by=many)", {6, -3, 9, -1, 1, -1, 5, -5, 2, -2}}});
}

TEST(Arrays, ShuffledGroupsAgreeWithSelections) {
  const std::string yaml =
      "samples: 256\ndata:\n  y: 0.1*(1..12)^2\n  labels: (7*(1..12)) % k\n  k: 3\n"
      "inputs:\n  g: shuffle(labels)\nmodel:\n  u: unique(labels)\noutputs:\n"
      "  m: max(max(abs(mean(y, by=g) - each(j, k, mean(y[g == u[j]])))))\n"
      "  s: max(max(abs(sd(y, by=g) - each(j, k, sd(y[g == u[j]])))))\n"
      "  top: max(max(abs(max(y, by=g) - each(j, k, max(y[g == u[j]])))))\n"
      "  empty: max(sum(len(y[y < 0*g], by=g[y < 0*g])))\n"
      "  flat: max(max(var(0*y + 0.1, by=g)))\n";
  for (const std::string groups : {"k=3", "k=5"}) {
    const Ran ran(yaml, {groups});
    for (const std::string name : {"m", "s", "top"}) EXPECT_LT(ran[name + ".value"], 1e-13);
    EXPECT_EQ(ran["empty.value"], 0);
    EXPECT_EQ(ran["flat.value"], 0);
  }
}

TEST(Arrays, APValueOfASlopeCountsItsTies) {
  // By brute force in whole numbers, 68 of the 120 orders have a slope of 0 or more, and 16 of 0.
  const Ran ran(
      "sampler: all\ndata:\n  y: [1, 0, 3, 0, 1]\ninputs:\n  x: shuffle(1..5)\noutputs:\n"
      "  tall: pvalue(solve(transpose([ones(5), x]), y)[1])\n"
      "  square: pvalue(solve([[5, 15], [15, x @ x]], [5, x @ y])[1])\n"
      "  fixed: pvalue(solve(transpose([ones(5), 1..5]), y[x - 1])[1])\n");
  for (const std::string name : {"tall", "square", "fixed"}) {
    EXPECT_EQ(ran[name + ".hits"], 68) << name;
    EXPECT_EQ(ran[name + ".ties"], 16) << name;
  }
}

TEST(Arrays, LabelsReachTheResults) {
  Shell shell;
  shell.write("a.yaml",
              "samples: 64\ndata:\n  arm: [\"b\", \"a\", \"b\"]\ninputs:\n  x: normal(size=3)\n"
              "outputs:\n  groups: mean(sum(x, by=arm))\n  named: sd(labelled(x, 0.1*(1..3)))\n");
  ASSERT_EQ(shell("tombola run a.yaml --json | tr -d ' \\n'"), 0) << shell.err;
  EXPECT_THAT(shell.out, HasSubstr(R"("labels":["b","a"])"));
  EXPECT_THAT(shell.out, HasSubstr(R"("labels":["0.1","0.2","0.3"])"));
}

TEST(Arrays, AnInvalidSampleSaysWhichFunctionFailed) {
  Shell shell;
  shell.write("a.yaml",
              "sampler: all\ninputs:\n  k: integers(1, 4)\nmodel:\n"
              "  fine: det(cholesky(k*eye(2)))\n"
              "  x: each(t, 3, sum(each(j, 2, solve([[k, 1], [t*j, 1]], [1, 2])[0])))\n"
              "  L: cholesky([[k, 1], [1, 1]])\noutputs:\n  m: mean(sum(x) + fine + L[1, 1])\n");
  EXPECT_EQ(shell("tombola run a.yaml"), 3);
  EXPECT_THAT(shell.err,
              HasSubstr("a.yaml:6:32: note: in sample 0, the matrix of solve is singular"));
  EXPECT_THAT(shell.err, HasSubstr("a.yaml:7:6: note: in sample 0, the matrix of cholesky is not "
                                   "positive definite"));
  EXPECT_THAT(shell.err, testing::Not(HasSubstr("a.yaml:5:")));
}

TEST(Arrays, MistakesAreExplained) {
  for (const auto& [formula, message] : std::vector<std::pair<std::string, std::string>>{
           {"mean(x, by=[1, 1, 2])", "mean(mean(y, by=g))"},
           {"max(x, axis=1)", "mean(sum(M, axis=1))"},
           {"mean(sum(x, axis=1))", "each row of a matrix"},
           {"mean(sum(x, by=[1, 2]))", "a label for each item"},
           {"mean(sum(x, by=x > 0))", "must be data, or a shuffle"},
           {"mean(solve([x, x], [1, 2]))", "more unknowns than equations"},
           {"mean(inv([x, x]))", "square matrix, not a 2 by 3 matrix"},
           {"mean(interp(x, [0, 2, 1], x))", "1 comes after 2"},
           {"mean(quantile(x, 95))", "from 0 to 1"},
           {"mean(concat(eye(2), x))", "cannot join rows of 2"},
           {"mean(labelled(x, [1, 2]))", "must be a vector of 3"}}) {
    EXPECT_THAT(error_of("inputs:\n  x: normal(size=3)\noutputs:\n  m: " + formula + "\n"),
                HasSubstr(message));
  }
}

TEST(Arrays, CompileForAGpu) {
  if (!nvrtc_version()) GTEST_SKIP() << "there is no NVRTC";
  const Shell shell;
  shell.write("a.yaml",
              "precision: single\ninputs:\n  x: normal(size=6)\n  g: shuffle([0, 1, 2, 3, 4, 4])\n"
              "model:\n  S: diag(exp(x[0..1]))\noutputs:\n"
              "  a: mean(det(S) + inv(S) + cholesky(S) + solve(transpose([x, x^2]), x^3)[0])\n"
              "  b: mean(argmin(x) + argmax(x[x > 0]) + interp(x[0], 0..5, x) + logsumexp(x))\n"
              "  c: mean(sum(var(x, by=g) + max(x, by=g) + sum(x, by=[0, 1, 2, 3, 4, 4])))\n");
  const auto plan = make_plan(read_experiment(shell.path("a.yaml")));
  EXPECT_THAT(compile_for_gpu(make_kernel(*plan, main_program(*plan)).unit, {90, 58112}).first,
              testing::StartsWith("\177ELF"));
}

}  // namespace
}  // namespace tombola::test
