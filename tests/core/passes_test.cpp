// Each pass does its rewrite, and the kernel still agrees with the IR as it was written.
#include <array>
#include <cmath>

#include "core/ir/evaluate.hpp"
#include "core/ir/print.hpp"
#include "core/passes/pipeline.hpp"
#include "core/run/replayer.hpp"
#include "tests/support.hpp"

namespace tombola::test {
namespace {

struct Rewrite {
  std::string_view pass;
  std::string_view formula;
  /// Text that only the written IR has, or only the optimised IR.
  std::string_view removed;
  std::string_view added;
};

constexpr auto rewrites = std::to_array<Rewrite>(
    {{"powers", "z[0]^3", "^(", ""},
     {"invariants", "corr(z, y[p]) + sum(exp(y[p]))", "exp(", ""},
     {"lookups", "z @ log(2 + y[p])", "log(", ""},
     {"means", "mean(y[z > -1])", "mean(", "clip("},
     {"selection", "median(y[z > 0])", "kth(", "scan sum"},
     {"selection", "sort(long)[3] + sort(long)[k[0]]", "sort(", "kth("},
     {"scatter", "z @ (column(k) == (1..6))", "==(", "scatter_add("},
     {"products", "(cos(column(y)*y) @ z) @ z", "", "triangular_product("},
     {"last_items", "exp(cumsum(z)/9)[-1] + walk[-1]", "scan sum", "final_state"},
     {"early_exit", "max(z) > 2", "reduce maximum", "reduce any"},
     {"quantile_tables", "icdf(gamma(2.5, scale=1), normcdf(z[0]))", "",
      "gamma.quantile by table("},
     {"identities", "where(len(y) > 1, z[0], exp(z[1]))", "exp(", ""},
     {"early_exit", "sum(where((1..40) <= k[0], z, 0))", "", "reduce sum stopping early"},
     {"subset_sums", "y @ (g == 1)", "product(", "subset_sum("},
     // These have no rewrite, and take the general operations.
     {"", "median(long) + var(long[long > 0])", "", ""},
     {"", "all(z[k > 1] < 2) + any(log(z + 2) > 1.4)", "", ""}});

std::unique_ptr<Plan> plan_of_rewrites() {
  std::string yaml = R"(
data:
  y: sin(1..40)
inputs:
  z: normal(size=40)
  long: normal(size=1500)
  k: integers(1, 6, size=40)
  p: shuffle(0..39)
  g: shuffle((0..39) % 2)
model:
  walk: each(t, 40, where(t == 0, 0, walk[t-1]/2) + z[t])
)";
  for (std::size_t k = 0; k < rewrites.size(); ++k)
    yaml += fmt::format("  f{}: \"{}\"\n", k, rewrites[k].formula);
  return make_plan(parse_experiment(yaml, "passes.yaml"));
}

NodeId node_of_rewrite(const Plan& plan, std::size_t k) {
  return plan.variables[plan.variables.size() - rewrites.size() + k].term.node;
}

TEST(Passes, EachMakesItsRewrite) {
  const auto plan = plan_of_rewrites();
  for (std::size_t k = 0; k < rewrites.size(); ++k) {
    Program program = recording_program(*plan, {node_of_rewrite(*plan, k)}, Role::replay, 1);
    const std::string before = ir_text(program);
    optimize(program);
    const std::string after = ir_text(program);
    for (const auto& [text, has, lacks] :
         {std::tuple(rewrites[k].removed, before, after), {rewrites[k].added, after, before}}) {
      if (text.empty()) continue;
      EXPECT_THAT(has, HasSubstr(std::string(text))) << rewrites[k].pass;
      EXPECT_THAT(lacks, testing::Not(HasSubstr(std::string(text)))) << rewrites[k].pass;
    }
  }
}

TEST(Passes, LeaveTheValuesOfTheWrittenIr) {
  const auto plan = plan_of_rewrites();
  std::vector<NodeId> nodes;
  for (std::size_t k = 0; k < rewrites.size(); ++k) nodes.push_back(node_of_rewrite(*plan, k));
  for (const Variable& variable : plan->variables) {
    if (variable.source >= 0) nodes.push_back(variable.source);
  }
  constexpr i64 samples = 50;
  const Recording recorded = Replayer(*plan, choose_device(device(), 1)).replay(nodes, 0, samples);
  for (i64 sample = 0; sample < samples; ++sample) {
    const auto row = [&](std::size_t k) {
      const Shape shape = plan->graph[nodes[k]].shape;
      const auto first = recorded[k].items.begin() + sample * shape.size();
      return std::make_shared<const Value>(Value{shape, {first, first + shape.size()}});
    };
    Given given;
    for (std::size_t k = rewrites.size(); k < nodes.size(); ++k) given[nodes[k]] = row(k);
    for (std::size_t k = 0; k < rewrites.size(); ++k) {
      // Normal draws from their table are within a relative 1e-10, and these formulas add many up.
      ASSERT_THAT(row(k)->items, Pointwise(testing::NanSensitiveDoubleNear(1e-7),
                                           evaluate(plan->graph, nodes[k], given)->items))
          << rewrites[k].formula;
    }
  }
}

}  // namespace
}  // namespace tombola::test
