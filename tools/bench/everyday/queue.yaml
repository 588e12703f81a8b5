# The mean wait of 1,000 customers at one server.
data: {n: 1000}
inputs:
  gap: exponential(rate=0.8, size=n)
  service: exponential(rate=1, size=n)
model:
  wait: each(t, n, where(t == 0, 0, max(wait[t-1] + service[t] - gap[t], 0)))
outputs:
  y: mean(mean(wait))
