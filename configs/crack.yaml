# Paris's law: each flight lengthens a crack by a power of the stress at its tip.
title: The growth of a fatigue crack
samples: 2^16
data:
  critical: 20
inputs:
  first: lognormal(0, 0.3)
  rate: lognormal(-5.5, 0.4)
model:
  crack:
    start: {length: first}
    while: length < critical
    repeat:
      length: length + rate*(normal(1, 0.15)*sqrt(length))^3
outputs:
  life: mean(crack.steps)
  safe_life: quantile(crack.steps, 0.001)
