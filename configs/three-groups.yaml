# Dobson's (1983) plants again. With --set sampler=all a GPU visits all 5.55e12 relabellings.
title: Do the three groups of plants differ?
samples: 10^7
data:
  d: table("data/plants.csv")
inputs:
  group: shuffle(d.group)
model:
  a: d.weight[group == "ctrl"]
  b: d.weight[group == "trt1"]
  c: d.weight[group == "trt2"]
  F: 10*var([mean(a), mean(b), mean(c)]) / mean([var(a), var(b), var(c)])
outputs:
  p: pvalue(F)
