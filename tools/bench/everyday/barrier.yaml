# A call option that is knocked out if the price falls by 5% on any day of a year.
data: {n: 252, t: (1..n)/n}
inputs:
  W: brownian(t, method=steps)
model:
  x: 0.01*t + 0.2*W
outputs:
  y: mean(where(min(x) > log(0.95), max(100*exp(x[-1]) - 100, 0), 0))
