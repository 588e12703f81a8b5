# Made-up places and traits. Rows and columns of a distance matrix must be shuffled together.
title: Are populations that are far apart also less alike?
data:
  x: [0, 1, 3, 4, 7, 8, 11, 12]
  y: [0, 4, 1, 6, 2, 7, 3, 9]
  trait: [1.0, 2.1, 1.2, 3.9, 2.8, 3.1, 4.4, 4.0]
  apart: hypot(column(x) - x, column(y) - y)
  unlike: abs(column(trait) - trait)
  pairs: flatten(column(0..7) < (0..7))
inputs:
  p: shuffle(0..7)
outputs:
  mantel: pvalue(corr(flatten(apart)[pairs], flatten(unlike[p, p])[pairs]))
