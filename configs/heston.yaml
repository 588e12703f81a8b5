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
inputs:
  a: normal(size=n)
  b: normal(size=n)
model:
  v: each(t, n, where(t == 0, v0, max(next[t-1], 0)))
  next: each(t, n, where(t == 0, v0, next[t-1]) + kappa*(theta - v[t])*dt + xi*sqrt(v[t]*dt)*a[t])
  S: S0*exp(sum((r - v/2)*dt + sqrt(v*dt)*(rho*a + sqrt(1 - rho^2)*b)))
outputs:
  price: mean(exp(-r)*max(S - K, 0), control=S, control_mean=S0*exp(r))
