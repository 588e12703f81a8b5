# With exponential claims, the answer is exp(-loading*capital/(1 + loading))/(1 + loading).
title: The ruin of an insurer
samples: 2^18
data:
  capital: 10
  loading: 0.2
model:
  firm:
    start: {money: capital}
    repeat:
      money: money + (1 + loading)*exponential(rate=1) - exponential(rate=1)
    until: money < 0 or money > 100   # From so high, ruin has a chance of 5e-8.
outputs:
  ruin: probability(firm.money < 0)
  claims_before_ruin: mean(firm.steps, where=firm.money < 0)
