# Sobol points, principal-component paths, and the geometric average, whose price is known, as a control.
title: An arithmetic Asian call
sampler: sobol
data:
  S0: 100
  K: 100
  r: 0.05
  sigma: 0.2
  m: 64
  t: (1..m)/m
  centre: log(S0) + (r - sigma^2/2)*mean(t)
  width: sigma*sqrt((m + 1)*(2*m + 1)/6)/m
  z: (centre - log(K))/width
  known: exp(-r)*(exp(centre + width^2/2)*normcdf(z + width) - K*normcdf(z))
inputs:
  W: brownian(t)
model:
  growth: (r - sigma^2/2)*t + sigma*W
  call: exp(-r)*max(S0*mean(exp(growth)) - K, 0)
  geometric: exp(-r)*max(S0*exp(mean(growth)) - K, 0)
outputs:
  price: mean(call, control=geometric, control_mean=known)
