title: Every kind of output
sampler: sobol
samples: 3_000_017
replicates: 4
invalid: skip
data:
  M: sin(column(1..8)*(1..3))
inputs:
  x: normal()
  y: uniform()
  g: shuffle((1..8) <= 4)
  word: choice(["=one", "two"])
model:
  z: sqrt(x + 4)
  pair: [x, y]
outputs:
  average: mean(z)
  controlled: mean(exp(y), control=y, control_mean=0.5)
  share: mean(x > 1)
  spread: sd(pair, where=y > 0.5)
  variance: var(x)
  link: corr(x, x*y)
  rare: probability(x > 3)
  middle: quantile(x, [0.5, 0.9])
  tail: shortfall(x, 0.9)
  shortest: shortest_interval(x, 0.9)
  least: min(pair)
  best: top(x, 3, show=[pair, word])
  counts: histogram(x)
  weights: histogram(x, edges=[-1, 0, 2], weight=y)
  plane: histogram(x, y, bins=[4, 3], range=[[-2, 2], [0, 1]])
  rows: histogram(pair, bins=5, range=[0, 1])
  plain: pvalue(sum(M[g]), tail=both)
  single: pvalue(sum(M[g]), adjust=maxT)
  stepped: pvalue(sum(M[g]), adjust=stepdown)
  indices: sensitivity(x*y)
  kept: keep(pair, limit=5, where=x > 3)
