# Dried weights of plants under a control and two treatments, from Dobson (1983),
# An Introduction to Statistical Modelling.
title: Does the second treatment make plants heavier?
samples: 10^7
data:
  d: table("data/plants.csv")
  compared: d.group != "trt1"
  weight: d.weight[compared]
inputs:
  group: shuffle(d.group[compared])
model:
  gap: mean(weight[group == "trt2"]) - mean(weight[group == "ctrl"])
outputs:
  heavier: pvalue(gap)
  different: pvalue(gap, tail=both)
  chance: histogram(gap, bins=40, range=[-1, 1])
