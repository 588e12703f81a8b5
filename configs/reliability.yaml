# A made-up steel bar in tension. The run goes on until the probability is known to 1%.
title: How likely is the bar to yield?
sampler: sobol
stop:
  relative_error: 0.01
inputs:
  strength: lognormal(log(300), 0.08)  # MPa
  diameter: normal(20, 0.3, min=19)    # mm; thinner bars are rejected
  load: gumbel(45000, 4500)            # N, the greatest in its life
model:
  stress: load/(pi*diameter^2/4)
outputs:
  failure: probability(stress > strength)
