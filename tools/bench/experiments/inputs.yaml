title: The sum of some inputs
sampler: philox
inputs:
  x: normal(0, 1, size=8)
model:
  total: sum(x)
outputs:
  answer: mean(total)
