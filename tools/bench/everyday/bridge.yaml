# The chance that a bridge hand is balanced and has 15 to 17 points, and so opens one no trump.
inputs:
  hand: shuffle(0..51, size=13)
model:
  points: sum(max(hand % 13 - 8, 0))
  lengths: sum(column(hand // 13) == (0..3))
  balanced: min(lengths) >= 2 and sum(lengths == 2) <= 1
outputs:
  y: mean(balanced and 15 <= points <= 17)
