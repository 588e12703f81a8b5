# An SIR model in weekly steps, with an uncertain reproduction number and recovery rate.
title: An epidemic, with a band over time
sampler: sobol
samples: 2^18
data:
  weeks: 20
inputs:
  R0: pert(1.5, 2.5, 4)
  recovery: uniform(0.5, 0.8)
model:
  new: each(t, weeks, where(t == 0, 0.001, S[t-1]*(1 - exp(-R0*recovery*I[t-1]))))
  S: each(t, weeks, where(t == 0, 1, S[t-1]) - new[t])
  I: each(t, weeks, where(t == 0, 0, (1 - recovery)*I[t-1]) + new[t])
outputs:
  peak: mean(max(I))
  ever_ill: mean(1 - S[-1])
  band: quantile(I, [0.05, 0.5, 0.95])
