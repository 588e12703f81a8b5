# A shop's sales, where each distribution's arguments are drawn from the one before.
inputs:
  shape: uniform(1, 5)
  rate: gamma(shape, scale=4)
  visits: poisson(rate)
  share: beta(shape, 5)
  sales: binomial(visits, share)
outputs:
  y: mean(sales)
