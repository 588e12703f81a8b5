title: An outbreak in a village, event by event, by Gillespie's method
samples: 2^18
data:
  people: 100
  R0: 2
model:
  village:
    start: {well: people - 1, ill: 1, time: 0}
    while: ill > 0
    repeat:
      catching: R0*well*ill/people
      time: time + exponential(rate=catching + ill)
      caught: bernoulli(catching/(catching + ill))
      well: well - caught
      ill: ill + 2*caught - 1
  cases: people - village.well
outputs:
  size: mean(cases)
  duration: mean(village.time, where=cases > 20)
  sizes: histogram(cases, bins=100, range=[0.5, 100.5])
