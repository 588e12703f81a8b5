# The squared product of two series of 5,000 values, one of them shuffled.
data:
  x: sin(1..5000)
  z: cos((1..5000)^2)
inputs:
  s: shuffle(z)
outputs:
  y: mean((x @ s)^2)
