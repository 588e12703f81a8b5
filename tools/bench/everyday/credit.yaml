# The loss on 1,000 loans whose defaults share one economy.
data:
  exposure: 1 + (0..999) % 5
  pd: 0.005*(1 + (0..999) % 4)
inputs:
  economy: normal()
  own: normal(size=1000)
outputs:
  y: mean(sum(exposure[sqrt(0.2)*economy + sqrt(0.8)*own < norminv(pd)]))
