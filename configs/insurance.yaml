title: A year of insurance claims
plugins: [../experiments/claims.hpp]
data:
  rate: 12
  limit: inf
inputs:
  count: poisson(rate)
model:
  year: claims(count, meanlog=8, sdlog=1, limit=limit)
outputs:
  expected: mean(year.total)
  volatility: sd(year.total)
  capital: quantile(year.total, 0.995)
  large_claim: probability(year.largest > 50_000)
  spread: histogram(year.total, bins=100, range=[0, 300_000])
