# Pi, from the share of a square that a quarter circle covers.
inputs:
  a: uniform()
  b: uniform()
outputs:
  y: mean(4*(a^2 + b^2 < 1))
