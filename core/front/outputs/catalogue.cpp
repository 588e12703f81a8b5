#include "core/front/outputs/catalogue.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr auto kinds = std::to_array<Reducer>({
    {"mean", "x, control=, control_mean=", "The mean, sharpened by controls whose means are known.",
     reduce_mean},
    {"sd", "x", "The standard deviation.", reduce_spread},
    {"var", "x", "The variance.", reduce_spread},
    {"corr", "x, y", "Pearson's correlation.", reduce_correlation},
    {"probability", "condition", "How often the condition holds.", reduce_probability},
    {"quantile", "x, p", "The least value that x is at most with probability p.", reduce_quantile},
    {"shortfall", "x, p", "The mean of the upper 1 - p of the probability.", reduce_quantile},
    {"shortest_interval", "x, p", "The shortest interval that holds probability p.",
     reduce_quantile},
    {"min", "x", "The least value, and its sample.", reduce_extreme},
    {"max", "x", "The greatest value, and its sample.", reduce_extreme},
    {"top", "x, k, show=", "The k greatest values, with other values of those samples.",
     reduce_top},
    {"bottom", "x, k, show=", "The k least values, with other values of those samples.",
     reduce_top},
    {"histogram", "x, y=, *, bins=100, range=, edges=, weight=",
     "Counts in bins, on one axis or two.", reduce_histogram},
    {"pvalue", "x, tail=upper, observed=, adjust=, tolerance=",
     "How often x is as extreme as was observed.", reduce_pvalue},
    {"sensitivity", "y", "The first-order and total Sobol index of each input.",
     reduce_sensitivity},
    {"keep", "x, limit=1e6", "The first values, stored in the results file.", reduce_keep},
});

/// How many outputs ago the same sums were asked for, as by mean(x) and sd(x); 0 if they were not.
u64 repeats_of(const Plan& plan, const Sink& sink) {
  const auto key = [](const Sink& one) {
    return std::tie(one.condition, one.arguments, one.accumulator.name, one.accumulator.parameters);
  };
  const auto same = std::ranges::find_if(
      plan.outputs, [&](const auto& other) { return key(other.sink) == key(sink); });
  return sink.accumulator.is_reusable ? plan.outputs.end() - same : 0;
}

}  // namespace

std::string Reducer::signature() const {
  return fmt::format("{}{}, where=", parameters,
                     parameters.find('*') == std::string_view::npos ? ", *" : "");
}

std::span<const Reducer> reducers() { return kinds; }

const Reducer* find_reducer(std::string_view name) {
  const auto* const found = std::ranges::find(kinds, name, &Reducer::name);
  return found == kinds.end() ? nullptr : found;
}

PlannedOutput make_output(Plan& plan, Lowering& lowering, const Entry& entry) {
  const Formula& call = entry.formula;
  const Reducer* const kind = call.kind == Formula::Kind::call ? find_reducer(call.text) : nullptr;
  if (kind == nullptr) {
    std::vector<std::string> names;
    for (const Reducer& one : kinds) names.emplace_back(one.name);
    if (call.kind == Formula::Kind::call && !is_function(*plan.registry, call.text)) {
      fail(call.position, "unknown reducer '{}'{}", call.text,
           suggestion(call.text, names, "reducers"));
    }
    fail(call.position, "an output must be one call that reduces over samples, such as mean(x){}",
         suggestion(call.kind == Formula::Kind::call ? call.text : "", names, "reducers"));
  }
  for (const Formula& part : call.parts) {
    if (part.keyword != "by" && part.keyword != "axis") continue;
    fail(
        part.position,
        "here {} reduces over samples, but {}= is for the items of one sample; give it to an inner "
        "call, as in mean(mean(y, by=g)){}",
        call.text, part.keyword, part.keyword == "axis" ? " or mean(sum(M, axis=1))" : "");
  }
  try {
    const Arguments arguments(call, kind->signature());
    Request request{plan,
                    lowering,
                    arguments,
                    {.name = entry.name,
                     .kind = call.text,
                     .points = plan.points,
                     .weighted = plan.log_weight.has_value()}};
    PlannedOutput& output = request.output;
    output.estimator = kind->reduce(request);
    Accumulator& accumulator = output.sink.accumulator = output.estimator->accumulator;
    accumulator.repeats = output.estimator->accumulator.repeats = repeats_of(plan, output.sink);
    return std::move(output);
  } catch (const BadSize& error) {
    fail(call.position, "{}", error.cause);
  }
}

}  // namespace tombola
