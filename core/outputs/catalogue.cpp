#include "core/outputs/catalogue.hpp"

#include <algorithm>

#include "core/plan/plan.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr auto kinds = std::to_array<ReducerKind>({
    {"mean", "x, control=, control_mean=", "The mean, sharpened by controls whose means are known.",
     make_mean},
    {"sd", "x", "The standard deviation.", make_spread},
    {"var", "x", "The variance.", make_spread},
    {"corr", "x, y", "Pearson's correlation.", make_correlation},
    {"probability", "condition", "How often the condition holds.", make_probability},
    {"quantile", "x, p", "The least value that x is at most with probability p.", make_quantile},
    {"shortfall", "x, p", "The mean of the upper 1 - p of the probability.", make_quantile},
    {"shortest_interval", "x, p", "The shortest interval that holds probability p.", make_quantile},
    {"min", "x", "The least value, and its sample.", make_extreme},
    {"max", "x", "The greatest value, and its sample.", make_extreme},
    {"top", "x, k, show=", "The k greatest values, with other values of those samples.", make_top},
    {"bottom", "x, k, show=", "The k least values, with other values of those samples.", make_top},
    {"histogram", "x, y=, *, bins=100, range=, edges=, weight=",
     "Counts in bins, on one axis or two.", make_histogram},
    {"pvalue", "x, tail=upper, observed=, adjust=, tolerance=",
     "How often x is as extreme as was observed.", make_pvalue},
    {"sensitivity", "y", "The first-order and total Sobol index of each input.", make_sensitivity},
    {"keep", "x, limit=1e6", "The first values, stored in the results file.", make_keep},
});

}  // namespace

std::string ReducerKind::signature() const {
  return fmt::format("{}{}, where=", parameters,
                     parameters.find('*') == std::string_view::npos ? ", *" : "");
}

std::span<const ReducerKind> reducer_kinds() { return kinds; }

const ReducerKind* find_reducer_kind(std::string_view name) {
  const auto* const found = std::ranges::find(kinds, name, &ReducerKind::name);
  return found == kinds.end() ? nullptr : found;
}

std::unique_ptr<Reducer> make_reducer(Plan& plan, Lowering& lowering, const Entry& output) {
  const Formula& call = output.formula;
  const ReducerKind* const kind =
      call.kind == Formula::Kind::call ? find_reducer_kind(call.text) : nullptr;
  if (kind == nullptr) {
    std::vector<std::string> names;
    for (const ReducerKind& one : kinds) names.emplace_back(one.name);
    if (call.kind == Formula::Kind::call && !is_function(*plan.registry, call.text)) {
      fail(call.position, "unknown reducer '{}'{}", call.text,
           suggestion(call.text, names, "reducers"));
    }
    fail(call.position, "an output must be one call that reduces over samples, such as mean(x){}",
         suggestion(call.kind == Formula::Kind::call ? call.text : "", names, "reducers"));
  }
  try {
    const Arguments arguments(call, kind->signature());
    const Request request{plan, lowering, arguments};
    std::unique_ptr<Reducer> reducer = kind->make(&request);
    reducer->name = output.name;
    reducer->kind = kind->name;
    return reducer;
  } catch (const BadSize& error) {
    fail(call.position, "{}", error.cause);
  }
}

}  // namespace tombola
