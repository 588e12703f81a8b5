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

/// Truncating above the median is what calls on `survival` and `upper_quantile`.
std::string trouble_in_upper_tail(const Subject& subject) {
  const std::string& call = subject.call;
  const std::string opening = call.substr(0, call.size() - 1) + (call.ends_with("()") ? "" : ", ");
  Trial trial(subject,
              fmt::format("inputs:\n  u: uniform()\nmodel:\n  plain: icdf(CALL, 0.75 + u/4)\n"
                          "  upper: icdf({}min=icdf(CALL, 0.75)), u)\n",
                          opening));
  const Value both = trial.watch("plain").watch("upper").rows(0, 256);
  for (std::size_t k = 0; k < both.items.size(); k += 2) {
    if (std::fabs(both.items[k] - both.items[k + 1]) <=
        1e-6 * std::max(1.0, std::fabs(both.items[k])))
      continue;
    return fmt::format("quantile gives {} where survival and upper_quantile give {}", both.items[k],
                       both.items[k + 1]);
  }
  return "";
}

}  // namespace

void verify_distribution(Subject& subject) {
  const Plugin& plugin = *subject.plugin;
  if (Trial plain(subject, "inputs:\n  x: CALL\n");
      plain.plan().graph[plain.variable("x").term.node].shape.rank != 0)
    fail({}, "{} gives several numbers; verify a call that gives one", printable(subject.call));
  Trial trial(subject, fmt::format("inputs:\n  x: CALL\nmodel:\n  c: {}\n  l: {}\n"
                                   "  ends: icdf(CALL, where(x < x, 0.5, [2^-53, 1 - 2^-53]))\n",
                                   plugin.has("cdf") ? "cdf(CALL, x)" : "0",
                                   plugin.has("logprob") ? "logprob(x)" : "0"));
  trial.watch(trial.variable("x").source).watch("x").watch("c").watch("l").watch("ends");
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
  trial.check_replay_and_devices(subject);
  // A `value` may put the numbers that are drawn in any order.
  if (plugin.formula("value") == nullptr) {
    subject.judge("quantile ascends", trouble_in_order(with_ends));
    if (plugin.has("cdf"))
      subject.judge("cdf against quantile", trouble_in_cdf(draws, plugin.has_trait("discrete")));
  }
  if (plugin.has("survival") || plugin.has("upper_quantile")) {
    const std::string rule = "upper tail against lower";
    if (std::ranges::count(parse_formula_at(subject.call, {}).parts, "min", &Formula::keyword) >
        0) {
      subject.skip(rule, "it needs a call without min=");
    } else {
      subject.judge(rule, trouble_in_upper_tail(subject));
    }
  }
  if (plugin.has("logprob")) subject.judge("logprob against quantile", trouble_in_logprob(draws));
  if (plugin.formula("low") != nullptr) check_enumeration(subject);
}

}  // namespace tombola::cli
