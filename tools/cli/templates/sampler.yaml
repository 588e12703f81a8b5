plugins: [template_name.hpp]
sampler: template_name
inputs:
  x: uniform()
outputs:
  average: mean(exp(x))   # e - 1
