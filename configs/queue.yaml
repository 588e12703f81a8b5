# In the long run, Erlang's formula gives a mean wait of 4/9.
title: A queue with three servers
samples: 2^14
data:
  servers: 3
  customers: 2000
  warm_up: 500
model:
  shop:
    start: {free: zeros(servers), now: 0, waited: 0}
    steps: customers
    repeat:
      now: now + exponential(rate=2)
      k: argmin(free)
      begins: max(free[k], now)
      free[k]: begins + exponential(rate=1)
      waited: waited + where(step < warm_up, 0, begins - now)
outputs:
  wait: mean(shop.waited/(customers - warm_up))
