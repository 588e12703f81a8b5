/*
tombola: 1
input: brownian
summary: Standard Brownian motion at some times.
manual: |
  All methods give the same distribution. With quasi-random points pca is the most accurate, as its
  first coordinates carry most of the variance, but it costs n^2 operations for n times; bridge is
  next, at n log n. steps costs n and is never stored, so it is the one for pseudo-random points.
parameters:
  times: {type: vector, about: "ascending, from 0 or later"}
  method: {choices: [pca, bridge, steps], about: how coordinates make the path}
from: coordinates
has: [prepare]
examples:
  - brownian((1..12)/12)
*/
#pragma once

#include "tombola/plugin.hpp"

namespace tombola::plugins::brownian {

struct State {};

#if defined(TOMBOLA_HOST)

/// Levy's construction: the end first, then the middle of each gap. Each coordinate adds a tent
/// over its gap, so a time is under one tent of each level.
inline void prepare_bridge(Setup& setup, const std::vector<double>& times) {
  const auto n = static_cast<i64>(times.size());
  const auto time = [&](i64 i) { return i < 0 ? 0 : times[i]; };
  std::vector<double> heights;
  std::vector<double> places(n);
  for (i64 i = 0; i < n; ++i)
    heights.push_back(times.back() > 0 ? times[i] / std::sqrt(times.back()) : 0);
  double coordinate = 0;
  for (std::vector<std::pair<i64, i64>> gaps{{-1, n - 1}}; n > 1 && !gaps.empty();) {
    const std::size_t level = heights.size();
    heights.resize(level + n);
    places.resize(level + n);
    for (const auto& [left, right] : std::exchange(gaps, {})) {
      const i64 middle = left + (right - left) / 2;
      const double before = time(middle) - time(left);
      const double after = time(right) - time(middle);
      const double sd = std::sqrt(before * after / (before + after));
      ++coordinate;
      for (i64 i = left + 1; i < right && sd > 0; ++i) {
        heights[level + i] =
            sd * (i <= middle ? (time(i) - time(left)) / before : (time(right) - time(i)) / after);
        places[level + i] = coordinate;
      }
      if (middle - left > 1) gaps.emplace_back(left, middle);
      if (right - middle > 1) gaps.emplace_back(middle, right);
    }
  }
  setup.fast.definitions = {{"heights", {heights, n}}, {"places", {places, n}}};
  setup.fast.value = "sum(heights*norminv(u)[places])";
}

inline State prepare(Setup& setup) {
  const Vector given = setup.vector("times");
  if (setup.rank("times") != 1 || given.size() == 0)
    setup.fail("times", "times must be a vector, such as (1..252)/252");
  std::vector<double> times;
  std::vector<double> steps;
  for (i64 i = 0; i < given.size(); ++i) {
    const double gap = given[i] - (i == 0 ? 0 : given[i - 1]);
    if (!(gap > 0 || (i == 0 && gap == 0)) || std::isinf(gap))
      setup.fail("times", "times must ascend, from 0 or later");
    times.push_back(given[i]);
    steps.push_back(std::sqrt(gap));
  }
  setup.size = given.size();
  if (setup.word("method") == "bridge") {
    prepare_bridge(setup, times);
  } else if (setup.word("method") == "steps") {
    setup.fast.definitions = {{"steps", {steps, 0}}};
    setup.fast.value = "cumsum(steps*norminv(u))";
  } else {
    if (setup.size > 2048) setup.fail("method", "pca takes 2,048 times at most; use method=bridge");
    setup.fast.value = "principal_factor(min(column(times), times)) @ norminv(u)";
  }
  return {};
}

#endif

}  // namespace tombola::plugins::brownian
