# The note is repaid, with its coupons, at the first half-year's end at which the stock is at or
# above its start. If that never comes, the holder bears any fall below the barrier.
title: An autocallable note
sampler: sobol
samples: 2^18
data:
  dates: 6
  dt: 0.5
  r: 0.03
  sigma: 0.25
  coupon: 0.04
  barrier: 0.7
  grown(S, z): S*exp((r - sigma^2/2)*dt + sigma*sqrt(dt)*z)
inputs:
  z: normal(size=dates)
model:
  note:
    start: {S: 1}
    steps: dates
    repeat:
      S: grown(S, z[step])
    until: S >= 1
  paid: where(note.S >= 1, 1 + coupon*note.steps, where(note.S < barrier, note.S, 1))
outputs:
  price: mean(exp(-r*dt*note.steps)*paid)
  years: mean(dt*note.steps)
