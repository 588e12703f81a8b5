# An epidemic in a town of 1,000, event by event, by Gillespie's method.
model:
  town:
    start: {well: 995, ill: 5, time: 0}
    while: ill > 0
    repeat:
      catching: 0.0015*well*ill
      time: time + exponential(rate=catching + ill)
      caught: bernoulli(catching/(catching + ill))
      well: well - caught
      ill: ill + 2*caught - 1
outputs:
  y: mean(town.time + town.well/100)
