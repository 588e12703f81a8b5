# The Kruskal-Wallis statistic of 200 ranks, shuffled among eight groups.
data:
  r: 1..200
inputs:
  g: shuffle((0..199) % 8)
model:
  totals: r @ (column(g) == (0..7))
outputs:
  y: mean(12/(200*201)*sum(totals^2)/25 - 3*201)
