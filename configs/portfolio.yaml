# Made-up monthly returns. Every split into units of 2%, with no more than 40% in any one asset.
title: The best portfolio under caps
sampler: all
data:
  R: matrix("data/returns.csv")
  mu: mean(R)
  C: cov(R)
inputs:
  units: composition(50, len(mu), max=20)
model:
  percent: 2*units
  w: percent/100
  risk: sqrt(w @ C @ w)
outputs:
  best: top(w @ mu / risk, 5, show=[percent, risk])
  safest: bottom(risk, 1, show=[percent])
