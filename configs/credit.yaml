# 200 made-up loans in Vasicek's one-factor model: defaults are independent, given the economy.
title: Value at risk and expected shortfall of a loan book
sampler: sobol
data:
  exposure: 1 + (0..199) % 5
  pd: 0.005*(1 + (0..199) % 4)
  rho: 0.2
inputs:
  economy: normal()
  own: normal(size=len(pd))
model:
  loss: sum(exposure[sqrt(rho)*economy + sqrt(1 - rho)*own < norminv(pd)])
outputs:
  expected: mean(loss)
  at_risk: quantile(loss, [0.99, 0.999])
  beyond: shortfall(loss, [0.99, 0.999])
