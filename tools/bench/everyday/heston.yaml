# A call option under Heston's stochastic volatility, in 100 steps.
data: {n: 100, dt: 1/n, kappa: 2, theta: 0.04, xi: 0.3, rho: -0.7}
inputs:
  a: normal(size=n)
  b: normal(size=n)
model:
  v: each(t, n, where(t == 0, 0.04, max(next[t-1], 0)))
  next: each(t, n, where(t == 0, 0.04, next[t-1]) + kappa*(theta - v[t])*dt + xi*sqrt(v[t]*dt)*a[t])
  S: 100*exp(sum((0.03 - v/2)*dt + sqrt(v*dt)*(rho*a + sqrt(1 - rho^2)*b)))
outputs:
  y: mean(max(S - 100, 0))
