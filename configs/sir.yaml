title: An epidemic as a differential equation
sampler: sobol
samples: 2^12
inputs:
  contact: uniform(0.3, 0.4)
model:
  sir:
    start: {well: 990, ill: 10}
    rates:
      well: -contact*well*ill/1000
      ill: contact*well*ill/1000 - ill/7
    times: 10*(0..10)
outputs:
  spared: mean(sir.well[-1])
  curve: mean(sir.ill)
