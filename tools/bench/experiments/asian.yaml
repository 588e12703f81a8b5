title: Asian call, 64 steps, plain Monte Carlo
data:
  m: 64
  t: (1..m)/m
inputs:
  W: brownian(t, method=steps)
model:
  S: 100*exp((0.05 - 0.2^2/2)*t + 0.2*W)
outputs:
  price: mean(exp(-0.05)*max(mean(S) - 100, 0))
