# What a reinsurer pays above 50,000 on a year's claims, each held to its policy's limit.
data: {most: 20}
inputs:
  count: poisson(3)
  loss: lognormal(9, 1.2, size=most)
  limit: choice([10000, 25000, 100000], weights=[0.5, 0.3, 0.2], size=most)
model:
  paid: sum(min(loss, limit)[(1..most) <= count])
outputs:
  y: mean(max(paid - 50000, 0))
