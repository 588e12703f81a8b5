# The bootstrap's second moment of the mean of 100,000 values.
data:
  v: sin((1..100000)^2)
inputs:
  r: resample(v)
outputs:
  y: mean(mean(r)^2)
