# The chance that five cards hold exactly one pair.
inputs:
  hand: shuffle(0..51, size=5)
model:
  r: hand % 13
outputs:
  y: mean(sum(sum(column(r) == r)) == 7)
