title: The best of all portfolios of 20 units in 10 assets
sampler: all
data:
  R: sin(column(1..60)*(1..10))
  mu: mean(R)
  C: cov(R)
inputs:
  units: composition(20, 10)
model:
  w: units/20
outputs:
  best: top(w @ mu / sqrt(w @ C @ w), 10)
