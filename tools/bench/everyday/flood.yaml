# The year's peak flow from a catchment that sheds a tenth of its water each day.
data:
  days: 365
  chance: 0.3 + 0.15*cos(2*pi*(1..days)/days)
inputs:
  wet: bernoulli(chance)
  rain: gamma(0.7, scale=12, size=days)
model:
  water: each(t, days, where(t == 0, 0, 0.9*water[t-1]) + wet[t]*rain[t])
outputs:
  y: mean(0.1*max(water))
