# Made-up expression of 500 genes in 24 tissues, of which the first 5 genes are raised in tumours.
# For your own data, write X: transpose(matrix("expression.csv")), and genes keep their names.
title: Which genes differ, allowing for having tested them all?
samples: 10^5
data:
  genes: 500
  tumour: (0..23) < 10
  cell: column(1..24)*genes + (1..genes)
  noise: norminv(((cell^2 % 65521)^2 % 65521 + 0.5)/65521)
  X: noise + 3*(column(tumour) and (1..genes) <= 5)
inputs:
  g: shuffle(tumour)
model:
  a: X[g]
  b: X[not g]
  t: (mean(a) - mean(b)) / sqrt(var(a)/len(a) + var(b)/len(b))
outputs:
  adjusted: pvalue(abs(t), adjust=stepdown)
