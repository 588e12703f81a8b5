plugins: [template_name.hpp]
inputs:
  level: uniform()
model:
  outcome: template_name(level)
outputs:
  average: mean(outcome.steps)   # e - 1
  spread: histogram(outcome.overshoot)
