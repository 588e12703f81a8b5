plugins: [template_name.hpp]
inputs:
  x: template_name(10, scale=2)
outputs:
  average: mean(x)   # 10
  spread: histogram(x)
