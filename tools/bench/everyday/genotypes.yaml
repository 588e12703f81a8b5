# How often a chi-squared test rejects Hardy-Weinberg equilibrium in 500 people when it holds.
data: {n: 500}
inputs:
  counts: multinomial(n, [0.49, 0.42, 0.09])
model:
  p: (2*counts[0] + counts[1])/(2*n)
  expected: n*[p^2, 2*p*(1 - p), (1 - p)^2]
outputs:
  y: mean(sum((counts - expected)^2/expected) > 3.841)
