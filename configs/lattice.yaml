title: A smooth integral over a rank-1 lattice
plugins: [../experiments/lattice.hpp]
sampler: lattice
samples: 2^18
inputs:
  x: uniform(size=6)
outputs:
  integral: mean(exp(sum(x/(1..6))))   # The product of k*(exp(1/k) - 1).
