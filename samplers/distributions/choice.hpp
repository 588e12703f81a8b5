/*
tombola: 1
input: choice
summary: One of some numbers or labels.
manual: |
  Equal values are one case, with the sum of their weights. Cases are in ascending order.
parameters:
  values: {type: vector, about: what to choose from}
  weights: {type: vector, optional: true, about: how likely each is; they need not add up to 1}
let:
  levels: distinct(values)
  w: distinct_weights(values, either(weights, 1))
  p: w/sum(w)
  last: len(levels) - 1
  from_top: cumsum(item(w, last - (0..last)))/sum(w)
checks:
  either(weights, 1) >= 0: weights must not be negative
  0 < sum(w) < inf: the weights must be finite, and not all 0
support: [0, len(levels) - 1]
quantile: min(count_at_most(cumsum(w)/sum(w), max(u*(1 - 2^-53), 0)), len(levels) - 1)
cdf: where(x < levels[0], 0, item(cumsum(w)/sum(w), count_at_most(levels, x) - 1))
upper_quantile: max(last - count_at_most(from_top, u), 0)
survival: where(x >= levels[-1], 0, min(item(from_top, last - count_at_most(levels, x)), 1))
logpdf: log(where(x == item(levels, max(count_at_most(levels, x) - 1, 0)), item(p, count_at_most(levels, x) - 1), 0))
value: item(levels, drawn)
logprob: log(item(p, drawn))
equally_likely: w == w[0]
examples:
  - choice([1, 2, 5], weights=[3, 2, 1])
*/
#pragma once

// The manifest says it all, so there is no C++.
