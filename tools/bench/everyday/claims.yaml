# What a reinsurer pays on a year's claims, whose number is random.
inputs:
  count: poisson(20)
model:
  year:
    start: {paid: 0}
    steps: count
    repeat:
      paid: paid + clip(lognormal(0, 1.5) - 5, 0, 20)
outputs:
  y: mean(year.paid)
