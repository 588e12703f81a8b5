# The life in years of a station that needs its controller and four of its six pumps.
data:
  shape: [1.5, 1.5, 1.8, 1.8, 2.2, 2.2]
  scale: [9, 9, 11, 11, 14, 14]
inputs:
  pumps: weibull(shape, scale)
  controller: exponential(scale=40)
outputs:
  y: mean(min(sort(pumps)[2], controller))
