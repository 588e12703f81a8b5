# The borehole function of Harper and Gupta (1983): flow in m^3 a year between two aquifers.
title: Water flow through a borehole
sampler: halton
samples: 2^24
inputs:
  rw: uniform(0.05, 0.15)     # radius of the borehole, m
  r: uniform(100, 50000)      # radius of influence, m
  Tu: uniform(63070, 115600)  # transmissivity of the upper aquifer
  Hu: uniform(990, 1110)      # its head, m
  Tl: uniform(63.1, 116)      # the same for the lower aquifer
  Hl: uniform(700, 820)
  L: uniform(1120, 1680)      # length of the borehole, m
  Kw: uniform(9855, 12045)    # its hydraulic conductivity
model:
  g: log(r/rw)
  flow: 2*pi*Tu*(Hu - Hl) / (g*(1 + 2*L*Tu/(g*rw^2*Kw) + Tu/Tl))
outputs:
  average: mean(flow)
  deviation: sd(flow)
  spread: histogram(flow, bins=256, range=[0, 320])
