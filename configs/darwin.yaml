# Heights of crossed less self-fertilised maize, in eighths of an inch: Darwin (1876), Fisher (1935).
title: Darwin's maize, by Fisher's exact permutation test
sampler: all
data:
  gain: [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48]
inputs:
  s: signs(len(gain))
outputs:
  p: pvalue(sum(s*gain))
