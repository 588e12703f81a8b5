# The share of a year's seasonal demand that is met by a store with a fixed weekly delivery.
data:
  weeks: 52
  forecast: 200 + 50*sin(2*pi*(1..weeks)/weeks)
inputs:
  popularity: gamma(100, scale=0.01)
  demand: poisson(popularity*forecast)
model:
  stock: each(t, weeks, min(where(t == 0, 100, left[t-1]) + 210, 500))
  left: each(t, weeks, max(stock[t] - demand[t], 0))
outputs:
  y: mean(sum(stock - left)/sum(demand))
