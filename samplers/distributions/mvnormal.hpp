/*
tombola: 1
input: mvnormal
summary: A vector of correlated normals.
manual: |
  The covariance matrix may be singular. The first coordinates drive the largest principal
  components of its correlations, which suits quasi-random points whatever the items' units.
parameters:
  mean: {type: vector, about: the means}
  cov: {type: vector, about: the covariance matrix}
let:
  factor: standardized_factor(cov)
from: coordinates
size: len(factor)
value: mean + factor @ norminv(u)
traits: [normal_scores]
examples:
  - mvnormal([0, 1], [[1, 0.5], [0.5, 2]])
*/
#pragma once

// The manifest says it all, so there is no C++.
