title: Permutation test of a difference of means
data:
  y: sqrt(1..100)
  first: 50
inputs:
  g: shuffle((1..len(y)) <= first)
model:
  gap: mean(y[g]) - mean(y[not g])
outputs:
  p: pvalue(gap)
