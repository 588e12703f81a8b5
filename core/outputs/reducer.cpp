#include "core/outputs/reducer.hpp"

#include <algorithm>

#include "core/outputs/doubts.hpp"
#include "core/outputs/kernel.hpp"
#include "core/plan/plan.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

constexpr i64 most_output_items = 1 << 24;

}  // namespace

Term Request::values(const std::string& parameter) const {
  Term term = lowering.numbers(arguments[parameter]);
  if (term.is_selection()) lowering.whole_array(arguments[parameter], "an output");
  return term;
}

Value Request::constant(const std::string& parameter) const {
  const Term term = lowering.constant(arguments[parameter], parameter);
  if (term.is_text())
    fail(arguments[parameter].position, "{} must be numbers, not text", parameter);
  return *graph()[term.node].value;
}

Value Request::probabilities(const std::string& parameter) const {
  Value p = constant(parameter);
  if (p.shape.rank > 1 || p.items.empty() ||
      !std::ranges::all_of(p.items, [](double x) { return x >= 0 && x <= 1; })) {
    fail(arguments[parameter].position, "{} must be a probability from 0 to 1, such as 0.95",
         parameter);
  }
  return p;
}

Dimensions dimensions_of(Shape shape, const std::string& prefix) {
  if (shape.rank == 0) return {};
  const Dimensions rows{{prefix + "item", static_cast<u64>(shape.rows)}};
  return shape.rank == 1 ? rows
                         : rows + Dimension{prefix + "column", static_cast<u64>(shape.columns)};
}

std::string place_name(Shape shape, const std::array<Labels, 2>& labels, i64 item) {
  const auto along = [&](int axis, i64 k) {
    return labels[axis] ? labels[axis]->at(k) : std::to_string(k);
  };
  if (shape.rank < 2) return shape.rank == 0 ? "" : along(0, item);
  return along(0, item / shape.columns) + ", " + along(1, item % shape.columns);
}

Dimensions Reducer::item_dimensions() const { return dimensions_of(shape); }

bool Reducer::is_constant(i64 item) const {
  return std::ranges::binary_search(constant_items, static_cast<u64>(item));
}

std::string Reducer::estimate_name(std::size_t k, std::size_t count) const {
  const auto item = static_cast<i64>(k / (count / item_count()));
  return (shape.rank == 0 || labels[0] ? "" : "item ") + place_name(shape, labels, item);
}

std::vector<NodeId> Reducer::gather_items(const Request& request, const std::vector<Term>& terms) {
  Graph& graph = request.graph();
  weighted = request.plan.log_weight.has_value();
  Term common{graph.literal({{}, {1}}, true)};
  if (request.arguments.find("where") != nullptr) {
    common = request.values("where");
    if (!graph[common.node].truth) {
      fail(request.arguments["where"].position, "where= takes a condition, such as x > 0");
    }
  }
  wiring.condition = common.node;
  for (const Term& term : terms) {
    common = request.lowering.apply(item_function("+"), {term, common},
                                    request.arguments.call().position);
  }
  wiring.items = shape = graph[common.node].shape;
  wiring.tally_items = shape.size();
  if (shape.size() < 1 || shape.size() > most_output_items) {
    fail(request.arguments.call().position, "an output may have from 1 to {} items, but this is {}",
         with_commas(most_output_items), shape.described());
  }
  labels = {common.axes[0].labels, common.axes[1].labels};
  if (!labels[0] && terms.size() == 1) labels[0] = request.lowering.paired_labels(terms[0].node);
  std::vector<NodeId> nodes;
  nodes.reserve(terms.size());
  for (const Term& term : terms) nodes.push_back(graph.broadcast(term.node, shape));
  subjects = nodes;
  return nodes;
}

void Reducer::wire(std::string_view header, std::string type, int counts, int sums) {
  wiring.header = fmt::format("core/outputs/{}_kernel.hpp", header);
  wiring.type = std::move(type);
  wiring.counts = counts;
  wiring.sums = sums;
}

void Reducer::wire_hits(int conditions) {
  wiring.takes_truths = true;
  wire("hits", fmt::format("Hits<{}, {}, {}>", wiring.tally_items, weighted, conditions),
       2 + conditions, weighted ? 1 + conditions : 0);
}

i64 Reducer::tally_item(const Evidence& evidence, i64 item) const {
  if (wiring.tally_items == item_count()) return item;
  i64 worst = 0;
  for (i64 k = 1; k < wiring.tally_items; ++k) {
    if (evidence.count(k, outputs::invalid_count) > evidence.count(worst, outputs::invalid_count))
      worst = k;
  }
  return worst;
}

u64 Reducer::used(const Evidence& evidence, i64 item) const {
  return evidence.count(tally_item(evidence, item), outputs::used_count);
}

void Reducer::warn_of(const std::vector<Estimate>& estimates, Result& result) const {
  if (result.partial) return;
  const auto name_of = [&](std::size_t k) { return estimate_name(k, estimates.size()); };
  std::ranges::move(warnings_of(estimates, name_of), std::back_inserter(result.warnings));
}

Result Reducer::result(const Evidence& evidence) const {
  Result result{.name = name, .kind = kind, .partial = evidence.partial};
  estimate(evidence, result);
  warn_of(result.estimates, result);
  std::vector<u64> used_counts;
  std::vector<u64> invalid_counts;
  for (i64 item = 0; item < item_count(); ++item) {
    used_counts.push_back(used(evidence, item));
    invalid_counts.push_back(evidence.count(tally_item(evidence, item), outputs::invalid_count));
  }
  result.add("used", item_dimensions(), std::move(used_counts));
  result.add("invalid", item_dimensions(), std::move(invalid_counts));
  if (labels[0]) result.add("labels", {item_dimensions()[0]}, *labels[0]);
  if (labels[1]) result.add("column_labels", {item_dimensions()[1]}, *labels[1]);
  if (evidence.pooled[-1] != 0) result.first_invalid = ~evidence.pooled[-1];
  return result;
}

}  // namespace tombola
