# The chance that four spacers from one mould and three washers fit too tightly in their housing.
data:
  covariance: 1e-4*[[4, 2, 1, 1], [2, 4, 2, 1], [1, 2, 4, 2], [1, 1, 2, 4]]
  nominal: [1, 1.5, 2]
inputs:
  spacers: mvnormal([10, 12, 12, 15], covariance)
  washers: triangular(nominal - 0.03, nominal, nominal + 0.05)
  housing: uniform(53.6, 53.8)
model:
  gap: housing - sum(spacers) - sum(washers)
outputs:
  y: mean(gap < 0.05)
