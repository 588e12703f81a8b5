# Student's (1908) gains in sleep.
title: Bootstrap standard errors of a mean and a median
data:
  gain: [1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4]
inputs:
  again: resample(gain)
outputs:
  of_mean: sd(mean(again))
  of_median: sd(median(again))
  percentiles: quantile(mean(again), [0.025, 0.975])
