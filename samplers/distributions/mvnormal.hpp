/*
tombola: 1
input: mvnormal
summary: A vector of correlated normals.
manual: |
  The covariance matrix may be singular. The first coordinates drive its largest principal
  components, which suits quasi-random points.
parameters:
  mean: {type: vector, about: the means}
  cov: {type: vector, about: the covariance matrix}
let:
  factor: principal_factor(cov)
from: coordinates
size: len(factor)
value: mean + factor @ norminv(u)
examples:
  - mvnormal([0, 1], [[1, 0.5], [0.5, 2]])
*/
#pragma once

// The manifest says it all, so there is no C++.
