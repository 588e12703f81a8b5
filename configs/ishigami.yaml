# Ishigami and Homma (1990). x3 does nothing alone, and matters only together with x1.
title: Which inputs matter in the Ishigami function?
sampler: sobol
inputs:
  x1: uniform(-pi, pi)
  x2: uniform(-pi, pi)
  x3: uniform(-pi, pi)
model:
  y: sin(x1) + 7*sin(x2)^2 + 0.1*x3^4*sin(x1)
outputs:
  indices: sensitivity(y)
  variance: var(y)
