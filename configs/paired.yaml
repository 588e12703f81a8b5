# Extra hours of sleep with the second drug over the first, from Student (1908).
title: Does the second drug give more sleep?
data:
  gain: [1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4]
inputs:
  s: signs(len(gain))
outputs:
  p: pvalue(abs(mean(s*gain)))
