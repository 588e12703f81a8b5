# The power of a t test on two groups of 30.
inputs:
  a: normal(0, 1, size=30)
  b: normal(0.5, 1, size=30)
outputs:
  y: mean(abs(mean(a) - mean(b))/sqrt((var(a) + var(b))/30) > 2.0017)
