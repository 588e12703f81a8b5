# The mean wait of 500 customers at three servers.
model:
  shop:
    start: {free: [0, 0, 0], now: 0, waited: 0}
    steps: 500
    repeat:
      now: now + exponential(rate=2.5)
      k: argmin(free)
      begins: max(free[k], now)
      waited: waited + begins - now
      free[k]: begins + lognormal(-0.125, 0.5)
outputs:
  y: mean(shop.waited/500)
