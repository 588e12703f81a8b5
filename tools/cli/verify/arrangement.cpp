// The rules for inputs of several items, and for all that can be enumerated.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/front/sampling.hpp"
#include "tools/cli/verify/comparisons.hpp"
#include "tools/cli/verify/trial.hpp"

namespace tombola::cli {
namespace {

constexpr u64 most_cases = 1 << 15;
using Row = std::vector<double>;

Row row_of(const Value& rows, i64 k, i64 width) {
  const auto start = rows.items.begin() + k * rows.shape.columns;
  return {start, start + width};
}

Value many_draws(const Subject& subject) {
  Trial trial(subject, "inputs:\n  x: CALL\n");
  const i64 size = trial.plan().graph[trial.variable("x").term.node].shape.size();
  return trial.watch("x").rows(0, std::clamp<i64>((1 << 22) / size, 64, 1 << 20));
}

/// Two rounds of the cases, so that the step from the last is taken too. A kernel unranks the first
/// case of each short run, so the runs are begun at two places.
std::string trouble_in_next(const Subject& subject, u64 cases) {
  const std::string yaml = "sampler: all\ninputs:\n  lap: integers(0, 1)\n  x: CALL\n";
  Trial stepped(subject, yaml);
  Trial unranked(subject, yaml);
  unranked.plan().graph.arrangements.rbegin()->second.has_next = false;
  stepped.watch("x").watch("lap");
  unranked.watch("x").watch("lap");
  const u64 count = std::min(cases, most_cases);
  for (const u64 first : {u64{0}, u64{1}, cases - count + count / 2}) {
    std::string trouble = difference(unranked.rows(first, count), stepped.rows(first, count), first,
                                     "by unrank", "by next");
    if (!trouble.empty())
      return trouble +
             "; next must return false at the last case and no other, so check cases: too";
  }
  return "";
}

/// Each case's row ends with its log probability.
std::string trouble_in_draws(const Value& cases, const Value& draws) {
  std::map<Row, std::size_t> places;
  std::vector<double> expected;
  for (i64 k = 0; k < cases.shape.rows; ++k) {
    const auto [place, added] =
        places.emplace(row_of(cases, k, draws.shape.columns), places.size());
    if (added) expected.push_back(0);
    expected[place->second] += std::exp(cases.items[(k + 1) * cases.shape.columns - 1]);
  }
  if (const double total = std::accumulate(expected.begin(), expected.end(), 0.0);
      !(std::fabs(total - 1) < 1e-6))
    return fmt::format("the probabilities of the cases add up to {}", total);
  for (double& share : expected) share *= static_cast<double>(draws.shape.rows);
  std::vector<double> counts(expected.size());
  for (i64 k = 0; k < draws.shape.rows; ++k) {
    const auto place = places.find(row_of(draws, k, draws.shape.columns));
    if (place == places.end()) return fmt::format("sample {} is none of the cases", k);
    ++counts[place->second];
  }
  return unevenness(counts, expected, "the cases");
}

/// Each row as the places of its items in ascending order; nothing unless all are orders of the same
/// distinct items.
std::optional<std::vector<i64>> as_permutations(const Value& draws) {
  const i64 n = draws.shape.columns;
  Row sorted = row_of(draws, 0, n);
  std::ranges::sort(sorted);
  std::vector<i64> places;
  std::vector<i64> last_row(n, -1);
  for (const double x : draws.items) {
    const i64 place = std::ranges::lower_bound(sorted, x) - sorted.begin();
    const i64 row = std::ssize(places) / n;
    if (place == n || sorted[place] != x || std::exchange(last_row[place], row) == row)
      return std::nullopt;
    places.push_back(place);
  }
  return places;
}

/// The orders of the first few items, the places of all, and the parity.
std::string trouble_in_permutations(std::vector<i64> places, i64 n) {
  const i64 few = std::min<i64>(n, 6);
  const i64 groups = std::min<i64>(n, 64);
  std::vector<double> orders(std::lround(std::tgamma(static_cast<double>(few + 1))));
  std::vector<double> moves(groups * groups);
  std::vector<double> parities(2);
  for (i64* row = places.data(); row < places.data() + places.size(); row += n) {
    i64 rank = 0;
    for (i64 i = 0; i < few; ++i)
      rank =
          rank * (few - i) + std::count_if(row + i, row + few, [&](i64 x) { return x < row[i]; });
    ++orders[rank];
    int swaps = 0;
    for (i64 i = 0; i < n; ++i)
      moves[i % groups * groups + row[i] % groups] +=
          std::max(i, row[i]) < n / groups * groups ? 1 : 0;
    for (i64 i = 0; i < n; ++i) {
      for (; row[i] != i; ++swaps) std::swap(row[i], row[row[i]]);
    }
    ++parities[swaps % 2];
  }
  std::string trouble = unevenness(orders, fmt::format("the orders of the first {} items", few));
  if (trouble.empty()) trouble = unevenness(moves, "the places of the items", 2);
  return trouble.empty() ? unevenness(parities, "odd and even permutations") : trouble;
}

}  // namespace

void check_enumeration(Subject& subject) {
  Trial trial(subject, "sampler: all\ninputs:\n  x: CALL\n");
  const Term& x = trial.variable("x").term;
  Graph& graph = trial.plan().graph;
  const u64 count = trial.plan().samples;
  trial.watch("x").watch(
      x.log_probability.value_or(graph.literal(-std::log(static_cast<double>(count)))));
  const Value cases = trial.rows(0, std::min(count, most_cases));
  const i64 width = cases.shape.columns - 1;
  if (subject.plugin->has("unrank")) {
    std::string trouble;
    for (i64 k = cases.shape.rows - 1; k > 0; --k) {
      const bool ascends = x.is_text() ? row_of(cases, k - 1, width) != row_of(cases, k, width)
                                       : row_of(cases, k - 1, width) < row_of(cases, k, width);
      if (!ascends)
        trouble =
            fmt::format("case {} does not come after case {} in lexicographic order", k, k - 1);
    }
    subject.judge("cases ascend", trouble);
  }
  if (subject.plugin->has("next"))
    subject.judge("unrank against next", trouble_in_next(subject, count));
  if (count > most_cases)
    return subject.skip("uniformity",
                        cases_text(count) + " cases are too many; try a smaller call");
  subject.judge("uniformity", trouble_in_draws(cases, many_draws(subject)));
}

void verify_array_input(Subject& subject) {
  Trial trial(subject, "inputs:\n  x: CALL\n");
  const std::string stray =
      first_outside(trial.watch("x").rows(0, 2048), 0, [](double x) { return std::isfinite(x); });
  subject.judge("range", stray);
  trial.check_replay_and_devices(subject);
  if (!stray.empty() || subject.plugin->from != Plugin::From::bits) return;
  if (subject.plugin->has("unrank")) return check_enumeration(subject);
  const Value draws = many_draws(subject);
  const auto places = subject.plugin->has("logprob") ? std::nullopt : as_permutations(draws);
  if (!places)
    return subject.skip("uniformity", "it has no unrank to compare with, and is no shuffle");
  subject.judge("uniformity", trouble_in_permutations(*places, draws.shape.columns));
}

}  // namespace tombola::cli
