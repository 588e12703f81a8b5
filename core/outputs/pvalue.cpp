// pvalue: plain, or adjusted for many items by Westfall and Young's max-T.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/formula/operations.hpp"
#include "core/formula/shortcuts.hpp"
#include "core/outputs/archive.hpp"
#include "core/outputs/catalogue.hpp"
#include "core/outputs/error_bars.hpp"
#include "core/outputs/kernel.hpp"
#include "core/outputs/observed.hpp"

namespace tombola {
namespace {

/// The least item of an empty selection is inf and its greatest is -inf, which suits formulas such
/// as max(max(x[mask]), 0). A statistic that this leaves infinite has no value, and becomes NaN.
NodeId without_empty_groups(Graph& graph, NodeId x) {
  std::map<NodeId, NodeId> unknown_if_empty;
  for (const NodeId id : graph.reachable({x})) {
    const Node& node = graph[id];
    if (node.op != Op::reduce || node.constant() || !std::isinf(identity_of(*node.function)))
      continue;
    const NodeId identity = graph.literal(identity_of(*node.function));
    const Node& items = graph[node.arguments[0]];
    if (!items.is_map("where") || items.arguments[2] != identity) continue;
    unknown_if_empty[id] =
        graph.map("where", {graph.map("==", {id, identity}), graph.literal(NAN), id});
  }
  if (unknown_if_empty.empty()) return x;
  const NodeId is_infinite = graph.map("==", {graph.map("abs", {x}), graph.literal(HUGE_VAL)});
  return graph.map("where", {is_infinite, graph.substitute(x, unknown_if_empty), x});
}

class PValue : public Reducer {
 public:
  PValue() = default;
  explicit PValue(const Request& request)
      : tail_(request.arguments.word("tail", {"upper", "lower", "both"})),
        adjust_(request.arguments.word("adjust", {"none", "maxT", "stepdown"})) {
    Graph& graph = request.graph();
    const NodeId plain =
        without_empty_groups(graph, gather_items(request, {request.values("x")})[0]);
    if (!graph[plain].varies) {
      fail(request.arguments["x"].position,
           "this statistic is the same in every sample; write it in terms of an input, "
           "such as the shuffled labels");
    }
    // A tolerance that the user sets might not cover the shortcuts' rounding.
    const NodeId x =
        request.arguments.find("tolerance") != nullptr ? plain : with_shortcuts(graph, plain);
    observed_ = observe(request, plain, x);
    // The observed case is in both tails, unless `where=` leaves it out.
    if (!graph[wiring.condition].varies) wiring.least_log_share = observed_.log_probability;
    has_error_bar = true;
    const Graph::Widened widened(graph);
    if (adjust_ == "none") {
      wire_plain(graph, x);
    } else {
      wire_adjusted(request, x);
    }
    choose_null_statistics(graph, x);
  }

 private:
  /// The first few items; or, where p-values are adjusted, the greatest, which they are judged by.
  void choose_null_statistics(Graph& graph, NodeId x) {
    constexpr i64 most_plotted = 8;
    null_observed = observed_.values;
    if (adjust_ != "none") {
      x = graph.reduce("maximum", known_items(graph, x));
      null_observed = {std::ranges::max(without_nan(observed_.values))};
    }
    if (graph[wiring.condition].varies)
      x = graph.map("where", {wiring.condition, x, graph.literal(NAN)});
    null_observed.resize(std::min<i64>(std::ssize(null_observed), most_plotted));
    null_statistics =
        graph[x].shape.rank == 0
            ? x
            : graph.gather(graph.flatten(x), graph.counting(std::ssize(null_observed)));
  }

  /// x, with the items that have no observed value out of harm's way.
  NodeId known_items(Graph& graph, NodeId x) const {
    Value known{shape, {}};
    for (const double one : observed_.values) known.items.push_back(std::isnan(one) ? 0 : 1);
    if (std::ranges::count(known.items, 0.0) == 0) return x;
    return graph.map("where", {graph.data(std::move(known), true), x, graph.literal(-HUGE_VAL)});
  }

  static std::vector<double> without_nan(std::vector<double> bounds) {
    std::ranges::replace_if(bounds, [](double v) { return std::isnan(v); }, -HUGE_VAL);
    return bounds;
  }

  void wire_plain(Graph& graph, NodeId x) {
    x = known_items(graph, x);
    wiring.arguments = {graph.map("<=", {graph.data({shape, without_nan(observed_.low)}), x}),
                        graph.map("<=", {x, graph.data({shape, without_nan(observed_.high)})})};
    wire_hits(2);
    if (weighted && item_count() == 1) wiring.type = "WeightedTails";
  }

  void wire_adjusted(const Request& request, NodeId x) {
    Graph& graph = request.graph();
    const Position& position = request.arguments.position("adjust");
    if (shape.rank != 1 || tail_ != "upper") {
      fail(position,
           "adjust needs a vector of statistics and the upper tail; for two sides, use abs(x)");
    }
    if (graph[wiring.condition].shape.rank != 0)
      fail(position, "with adjust, where= must be a single condition");
    x = known_items(graph, x);
    const i64 n = item_count();
    const std::vector<double> low = without_nan(observed_.low);
    const std::vector<double> high = without_nan(observed_.high);
    std::vector<double> order(n);
    std::iota(order.begin(), order.end(), 0.0);
    std::ranges::stable_sort(order, {}, [&](double i) { return low[std::lround(i)]; });
    places_.resize(n);
    settings.resize(2 * n);
    for (i64 k = 0; k < n; ++k) {
      const i64 item = std::lround(order[k]);
      places_[item] = k;
      settings[k] = low[item];
      settings[n + k] = std::max(high[item], k > 0 ? settings[n + k - 1] : -HUGE_VAL);
    }
    const bool stepped = adjust_ == "stepdown";
    wiring.items = stepped ? shape : Shape();
    wiring.arguments = {stepped ? graph.gather(x, graph.data({shape, std::move(order)}))
                                : graph.reduce("maximum", x)};
    wiring.tally_items = 1;
    wire("max_t", fmt::format("{}<{}, {}>", stepped ? "StepDown" : "SingleStep", n, weighted), 2,
         weighted ? 1 : 0);
    const u64 columns = stepped ? n : n + 1;
    wiring.own = {{Segment::Kind::numbers, 2 * columns},
                  {Segment::Kind::numbers, weighted ? 2 * columns : 0, sum_limbs}};
  }

  struct Tail {
    HitCounts counts;
    u64 ties = 0;
  };

  Tail plain_tail(const Evidence& evidence, i64 item) const {
    const HitCounts upper = hit_counts(evidence, item, 0);
    const HitCounts lower = hit_counts(evidence, item, 1);
    const bool upper_is_less = weighted ? upper.weighted_share <= lower.weighted_share
                                        : upper.total_hits() <= lower.total_hits();
    return {tail_ == "upper" || (tail_ == "both" && upper_is_less) ? upper : lower,
            upper.total_hits() + lower.total_hits() - upper.total_used()};
  }

  /// In ascending order of the observed values.
  std::vector<Tail> adjusted_tails(const Evidence& evidence) const {
    const i64 n = item_count();
    const bool stepped = adjust_ == "stepdown";
    const i64 columns = stepped ? n : n + 1;
    std::vector<Tail> tails(n);
    for (std::size_t r = 0; r < evidence.own.size(); ++r) {
      const u64* const rows = evidence.rest(r);
      u64 hits = 0;
      u64 beyond = 0;
      long double weight = 0;
      for (i64 k = n - 1; k >= 0; --k) {
        // A single step's column k + 1 counts the samples that reach item k and no further.
        const i64 column = stepped ? k : k + 1;
        hits = rows[column] + (stepped ? 0 : hits);
        beyond += rows[columns + column];
        tails[k].counts.used.push_back(evidence.count(0, outputs::used_count, r));
        tails[k].counts.hits.push_back(hits);
        tails[k].ties += stepped ? rows[columns + column] : hits - beyond;
        if (!weighted) continue;
        weight = exact_sum(rows + 2 * columns + column * sum_words) + (stepped ? 0 : weight);
        tails[k].counts.weighted_share = weight / evidence.sum(0, 0);
      }
    }
    // A step down never gives a smaller p-value than the step before it.
    for (i64 k = n - 2; stepped && k >= 0; --k) {
      const HitCounts& above = tails[k + 1].counts;
      const bool is_less = weighted ? tails[k].counts.weighted_share < above.weighted_share
                                    : tails[k].counts.total_hits() < above.total_hits();
      if (is_less) tails[k] = tails[k + 1];
    }
    return tails;
  }

  Estimate p_value(const Evidence& evidence, const HitCounts& counts) const {
    Estimate found = proportion(evidence, counts);
    if (evidence.points != Points::cases && !std::isnan(found.value)) {
      // The observed data count as one more sample, so that p is never 0 and never too small.
      found.value = (static_cast<double>(counts.total_hits()) + 1) /
                    (static_cast<double>(counts.total_used()) + 1);
      if (found.high < found.value) found.high = found.value;
    }
    if (tail_ != "both") return found;
    for (double* const x : {&found.value, &found.low, &found.high}) *x = std::min(2 * *x, 1.0);
    found.std_error *= 2;
    return found;
  }

  void exchange(Archive& archive) override {
    Reducer::exchange(archive);
    archive("tail", tail_);
    archive("adjust", adjust_);
    archive("observed", observed_.values);
    archive("places", places_);
  }

  void estimate(const Evidence& evidence, Result& result) const override {
    const std::vector<Tail> adjusted =
        adjust_ == "none" ? std::vector<Tail>() : adjusted_tails(evidence);
    std::vector<Estimate> estimates;
    std::vector<u64> hits;
    std::vector<u64> ties;
    for (i64 item = 0; item < item_count(); ++item) {
      const bool known = !std::isnan(observed_.values[item]);
      const Tail tail =
          !known ? Tail()
                 : (adjusted.empty() ? plain_tail(evidence, item) : adjusted[places_[item]]);
      estimates.push_back(known ? p_value(evidence, tail.counts) : unknown_estimate());
      estimates.back().exempt = !known;
      const u64 used = tail.counts.total_used();
      if (tail.ties == used) estimates.back().doubt = Doubt::always_tied;
      if (used == 0) estimates.back().doubt = known ? Doubt::no_samples : Doubt::not_observed;
      hits.push_back(tail.counts.total_hits());
      ties.push_back(tail.ties);
    }
    result.add_estimates(item_dimensions(), std::move(estimates));
    result.add("observed", item_dimensions(), observed_.values);
    result.add("hits", item_dimensions(), std::move(hits));
    result.add("ties", item_dimensions(), std::move(ties));
  }

  std::string tail_;
  std::string adjust_;
  Observed observed_;
  /// Each item's place in ascending order.
  std::vector<u64> places_;
};

}  // namespace

std::unique_ptr<Reducer> make_pvalue(const Request* request) { return make<PValue>(request); }

}  // namespace tombola
