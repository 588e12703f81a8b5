# JCGM 101:2008, example 9.3. Masses are in mg and densities in kg/m^3.
title: Calibrating a 100 g weight
sampler: sobol
samples: 2^22
inputs:
  reference: normal(100000, 0.05)
  difference: normal(1.234, 0.02)
  air: uniform(1.1, 1.3)
  density: uniform(7000, 9000)
  reference_density: uniform(7950, 8050)
model:
  excess: (reference + difference)*(1 + (air - 1.2)*(1/density - 1/reference_density)) - 100000
outputs:
  estimate: mean(excess)
  uncertainty: sd(excess)
  coverage: shortest_interval(excess, 0.95)
