title: Single-step max-T of Welch's t
data:
  X: sin(column(1..38)*(1..3051))
inputs:
  g: shuffle((1..38) <= 11)
model:
  a: X[g]
  b: X[not g]
  t: (mean(a) - mean(b)) / sqrt(var(a)/len(a) + var(b)/len(b))
outputs:
  p: pvalue(abs(t), adjust=maxT)
