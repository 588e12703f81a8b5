# The chance that three dice add up to at least 14.
inputs:
  dice: integers(1, 6, size=3)
outputs:
  y: mean(sum(dice) >= 14)
