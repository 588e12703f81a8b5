// Reducers that pick out samples: min, max, top, bottom and keep.
#include <algorithm>
#include <cmath>

#include "core/estimate/estimators.hpp"
#include "core/front/outputs/catalogue.hpp"
#include "core/support/text.hpp"

namespace tombola {
namespace {

/// Gives the sink a value of which the greatest is sought, and returns its sign.
double take_ranked(Request& request) {
  const NodeId x = request.take_items({request.values("x")})[0];
  if (request.subject.kind == "max" || request.subject.kind == "top") return 1;
  request.output.sink.arguments = {request.graph().map(Fn::negative, {x})};
  return -1;
}

/// Such as x or b.tip.
std::string written_name(const Formula& name) {
  if (name.kind == Formula::Kind::field) return written_name(name.parts[0]) + "." + name.text;
  if (name.kind != Formula::Kind::name)
    fail(name.position, "show takes names, as in show=[a, b]; give this formula a name in model");
  return name.text;
}

std::vector<Shown> shown_values(const Request& request, const Formula& show) {
  if (request.subject.shape.rank != 0)
    fail(show.position, "show needs a single number to rank by, not {}",
         request.subject.shape.described());
  std::vector<Shown> shown;
  for (const Formula& name : show.kind == Formula::Kind::vector ? show.parts : std::vector{show}) {
    const std::string text = written_name(name);
    if (std::ranges::count(shown, text, &Shown::name) > 0)
      fail(name.position, "'{}' is shown twice", text);
    const Term term = request.lowering.whole_array(name, "what is shown");
    const Labels labels =
        term.axes[0].labels ? term.axes[0].labels : request.lowering.paired_labels(term.node);
    shown.push_back({text, term.node, request.lowering.shape(term), labels});
    if (term.is_text())
      shown.back().texts = std::bind_front(&TextCodes::texts, &request.plan.texts);
  }
  return shown;
}

}  // namespace

std::unique_ptr<Estimator> reduce_extreme(Request& request) {
  const double sign = take_ranked(request);
  return extreme_estimator(request.subject, sign);
}

std::unique_ptr<Estimator> reduce_top(Request& request) {
  constexpr double most_ranked = 10'000;
  const u64 k = request.lowering.whole_number(request.arguments["k"], "k", 1, most_ranked);
  const double sign = take_ranked(request);
  const Formula* const show = request.arguments.find("show");
  return top_estimator(request.subject, sign, k,
                       show != nullptr ? shown_values(request, *show) : std::vector<Shown>());
}

std::unique_ptr<Estimator> reduce_keep(Request& request) {
  constexpr double most_kept_bytes = 1e9;
  Graph& graph = request.graph();
  Sink& sink = request.output.sink;
  const NodeId x = request.take_items({request.values("x")})[0];
  if (request.condition().shape.rank != 0)
    fail(request.arguments["where"].position,
         "keep stores whole samples, so where= must be a single condition");
  const double most = std::floor(most_kept_bytes / 8 / static_cast<double>(sink.items.size()));
  const Formula* const given = request.arguments.find("limit");
  const u64 limit = given != nullptr ? request.lowering.whole_number(*given, "limit", 1, 0x1p53)
                                     : std::lround(std::min(1e6, most));
  if (static_cast<double>(limit) > most) {
    fail(request.arguments.position("limit"), "keep stores 1 GB at most, which here is {}",
         counted(std::lround(most), "sample"));
  }
  const NodeId greatest =
      sink.items.rank == 0 ? x : graph.reduce(Reduction::maximum, graph.flatten(x));
  sink.arguments = {graph.map(Fn::equal, {greatest, greatest})};
  sink.items = {};
  return keep_estimator(request.subject, limit, x, sink.condition);
}

}  // namespace tombola
