# The flights that it takes a crack to grow to 20 mm, by Paris's law under random loads.
inputs:
  first: lognormal(0, 0.3)
  rate: lognormal(-5.5, 0.4)
model:
  crack:
    start: {size: first}
    while: size < 20
    repeat:
      intensity: normal(1, 0.15)*sqrt(size)
      size: size + rate*intensity^3
outputs:
  y: mean(crack.steps)
