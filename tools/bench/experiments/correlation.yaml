title: Correlation test of a million pairs
data:
  n: 10^6
  x: sin(1..n)
  y: cos((1..n)^2)
inputs:
  p: bijection(n)
outputs:
  p: pvalue(corr(x, y[p]))
