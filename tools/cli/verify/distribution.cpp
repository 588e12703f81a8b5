// The rules for scalar inputs.
#include <algorithm>
#include <cmath>

#include "core/support/text.hpp"
#include "tools/cli/verify/comparisons.hpp"
#include "tools/cli/verify/trial.hpp"

namespace tombola::cli {
namespace {

constexpr u64 draw_count = 1 << 16;

struct Draw {
  double u;
  double x;
  double cdf;
  /// Of a count, or else the logarithm of the density.
  double log_probability;
};

std::string trouble_in_order(const std::vector<Draw>& draws) {
  const auto falls = [](const Draw& a, const Draw& b) { return b.x < a.x - 1e-9 * std::fabs(a.x); };
  const auto found = std::ranges::adjacent_find(draws, falls);
  if (found == draws.end()) return "";
  return fmt::format("quantile({}) is {}, but quantile({}) is less, {}", found->u,
                     number_text(found->x), found[1].u, number_text(found[1].x));
}

/// The cdf at a draw must reach its u, and not that of any greater draw.
std::string trouble_in_cdf(const std::vector<Draw>& draws, bool discrete) {
  double beyond = 1;
  for (std::size_t k = draws.size(); k-- > 0;) {
    const Draw& draw = draws[k];
    if (k + 1 < draws.size() && draws[k + 1].x > draw.x) beyond = draws[k + 1].u;
    const bool is_atom = discrete || (k > 0 && draws[k - 1].x == draw.x) ||
                         (k + 1 < draws.size() && draws[k + 1].x == draw.x);
    if (draw.cdf >= draw.u - 1e-7 && draw.cdf <= (is_atom ? beyond : draw.u) + 1e-7) continue;
    return fmt::format("quantile({}) is {}, but the cdf there is {}", draw.u, number_text(draw.x),
                       number_text(draw.cdf));
  }
  return "";
}

std::string trouble_in_logprob(const std::vector<Draw>& draws) {
  std::vector<double> counts;
  std::vector<double> expected;
  for (std::size_t k = 0; k < draws.size(); ++k) {
    if (k == 0 || draws[k].x != draws[k - 1].x) {
      counts.push_back(0);
      expected.push_back(draw_count * std::exp(draws[k].log_probability));
      if (!(expected.back() > 0 && expected.back() <= draw_count * (1 + 1e-9)))
        return fmt::format("{} is drawn, but its logprob is {}", number_text(draws[k].x),
                           draws[k].log_probability);
    }
    ++counts.back();
  }
  // Values that are rare, and happened not to be drawn, are missing from `expected`.
  return counts.size() > draw_count / 100
             ? ""
             : unevenness(counts, expected, "by logprob, the values", 2);
}

/// Between neighbouring draws the cdf rises by the density times the gap. A jump in the density, or
/// rounding, may spoil that for a few.
std::string trouble_in_logpdf(const std::vector<Draw>& draws) {
  std::string example;
  std::size_t wrong = 0;
  for (std::size_t k = 1; k < draws.size(); ++k) {
    const double slope = (draws[k].u - draws[k - 1].u) / (draws[k].x - draws[k - 1].x);
    if (!std::isfinite(slope) || std::fabs(std::log(slope) - draws[k].log_probability) < 0.01)
      continue;
    if (++wrong != draws.size() / 10) continue;
    example = fmt::format("logpdf({}) is {:.4g}, but by the slope of quantile it is {:.4g}",
                          number_text(draws[k].x), draws[k].log_probability, std::log(slope));
  }
  return example;
}

std::string trouble_in_upper_tail(const Subject& subject) {
  Trial trial(subject,
              fmt::format("inputs:\n  u: uniform()\nmodel:\n  plain: icdf(CALL, 1 - u/2)\n"
                          "  upper: isf(CALL, u/2)\n  total: {}\n",
                          subject.plugin->has("cdf") ? "cdf(CALL, plain) + sf(CALL, plain)" : "1"));
  const Value rows = trial.watch("plain").watch("upper").watch("total").rows(0, 256);
  for (auto row = rows.items.begin(); row != rows.items.end(); row += rows.shape.columns) {
    if (!(std::fabs(row[0] - row[1]) <= 1e-6 * std::max(1.0, std::fabs(row[0]))))
      return fmt::format("quantile gives {} where upper_quantile gives {}", row[0], row[1]);
    if (!(std::fabs(row[2] - 1) <= 1e-6))
      return fmt::format("cdf and survival add up to {} at {}", row[2], row[0]);
  }
  return "";
}

/// The call, with each number made to depend on an input, so that no table stands in for `draw`.
Experiment without_tables(const Subject& subject) {
  Experiment experiment = subject.experiment("inputs:\n  u: uniform()\n  x: CALL\n");
  Formula& call = experiment.inputs[1].formula;
  const std::vector<Parameter>& parameters = subject.plugin->parameters;
  for (std::size_t k = 0; k < call.parts.size(); ++k) {
    Formula& part = call.parts[k];
    const auto parameter = part.keyword.empty()
                               ? parameters.begin() + static_cast<i64>(k)
                               : std::ranges::find(parameters, part.keyword, &Parameter::name);
    if (parameter == parameters.end() ? std::ranges::count(moment_names, part.keyword) == 0
                                      : parameter->type != Parameter::Type::number)
      continue;
    Formula product = parse_formula_at("1*ceil(u)", part.position);
    std::swap(product.keyword, part.keyword);
    product.parts[0] = std::move(part);
    part = std::move(product);
  }
  return experiment;
}

/// Counts what `draw` gives between some of the quantiles, which are closer together in the tails.
std::string trouble_in_draw(Trial& trial, const std::vector<Draw>& quantiles) {
  constexpr u64 count = 4 * draw_count;
  std::vector<double> edges;
  std::vector<double> expected;
  double below = 0;
  for (u64 k = 8; k < draw_count - 8; k += std::min({k, (draw_count - k) / 2, draw_count / 64})) {
    if (!edges.empty() && quantiles[k].x <= edges.back()) continue;
    edges.push_back(quantiles[k].x);
    expected.push_back(count * (quantiles[k].cdf - std::exchange(below, quantiles[k].cdf)));
  }
  expected.push_back(count * (1 - below));
  std::vector<double> counts(expected.size());
  const Value drawn = trial.rows(0, count);
  for (const double x : drawn.items) ++counts[std::ranges::lower_bound(edges, x) - edges.begin()];
  const std::string stray = first_outside(drawn, 0, [](double x) { return std::isfinite(x); });
  return stray.empty() ? unevenness(counts, expected, "by the cdf, the values of draw") : stray;
}

}  // namespace

void verify_distribution(Subject& subject) {
  const Plugin& plugin = *subject.plugin;
  if (Trial plain(subject, "inputs:\n  x: CALL\n");
      plain.plan().graph[plain.variable("x").term.node].shape.rank != 0)
    fail({}, "{} gives several numbers; verify a call that gives one", printable(subject.call));
  // What `draw` gives need not rise with its coordinate, so there the quantile is asked for by name.
  const bool has_draw = plugin.has("draw");
  const bool discrete = plugin.has_trait("discrete");
  const bool has_mass = plugin.has("logprob") && (discrete || !has_draw);
  const bool has_density = plugin.has("logpdf") && !discrete;
  const char* const logarithm = has_mass && !has_draw     ? "logprob(x)"
                                : has_mass || has_density ? "logpdf(CALL, x)"
                                                          : "0";
  Trial trial(subject,
              fmt::format("inputs:\n  {}\n  c: {}\n  l: {}\n"
                          "  ends: icdf(CALL, where(x < x, 0.5, [2^-53, 1 - 2^-53]))\n",
                          has_draw ? "u: uniform()\nmodel:\n  x: icdf(CALL, u)" : "x: CALL\nmodel:",
                          plugin.has("cdf") ? "cdf(CALL, x)" : "0", logarithm));
  trial.watch(trial.variable(has_draw ? "u" : "x").source)
      .watch("x")
      .watch("c")
      .watch("l")
      .watch("ends");
  const Value rows = trial.rows(0, draw_count);
  std::vector<Draw> draws;
  for (auto row = rows.items.begin(); row != rows.items.end(); row += rows.shape.columns)
    draws.push_back({row[0], row[1], row[2], row[3]});
  std::ranges::sort(draws, {}, &Draw::u);

  std::vector<Draw> with_ends = draws;
  with_ends.insert(with_ends.begin(), Draw{0x1p-53, rows.items[4]});
  with_ends.push_back({largest_below_one, rows.items[5]});
  const auto stray =
      std::ranges::find_if(with_ends, [](const Draw& draw) { return !std::isfinite(draw.x); });
  subject.judge("range", stray == with_ends.end()
                             ? ""
                             : fmt::format("quantile({}) is {}", stray->u, stray->x));
  std::optional<Trial> drawing;
  if (has_draw) drawing.emplace(subject, without_tables(subject)).watch("x");
  (drawing ? *drawing : trial).check_replay_and_devices(subject);
  // A `value` may put the numbers that are drawn in any order.
  const bool is_ordered = plugin.formula("value") == nullptr;
  if (is_ordered) {
    subject.judge("quantile ascends", trouble_in_order(with_ends));
    if (plugin.has("cdf")) subject.judge("cdf against quantile", trouble_in_cdf(draws, discrete));
    if (has_density) subject.judge("logpdf against quantile", trouble_in_logpdf(draws));
  }
  if (drawing && is_ordered && plugin.has("cdf")) {
    subject.judge("draw against cdf", trouble_in_draw(*drawing, draws));
  } else if (drawing) {
    subject.skip("draw against cdf", "it needs a cdf, and no value");
  }
  if (plugin.has("survival") || plugin.has("upper_quantile"))
    subject.judge("upper tail against lower", trouble_in_upper_tail(subject));
  if (has_mass) subject.judge("logprob against quantile", trouble_in_logprob(draws));
  if (plugin.formula("low") != nullptr) check_enumeration(subject);
}

}  // namespace tombola::cli
