# Heston's (1993) stochastic volatility, by Euler steps with the variance floored at zero.
title: A European call under the Heston model
samples: 2^20
data:
  S0: 100
  K: 100
  r: 0.03
  v0: 0.04
  kappa: 2
  theta: 0.04
  xi: 0.3
  rho: -0.7
  n: 100
  dt: 1/n
model:
  market:
    start: {x: 0, variance: v0}
    steps: n
    repeat:
      v: max(variance, 0)
      a: normal()
      x: x + (r - v/2)*dt + sqrt(v*dt)*(rho*a + sqrt(1 - rho^2)*normal())
      variance: variance + kappa*(theta - v)*dt + xi*sqrt(v*dt)*a
  S: S0*exp(market.x)
outputs:
  price: mean(exp(-r)*max(S - K, 0), control=S, control_mean=S0*exp(r))
