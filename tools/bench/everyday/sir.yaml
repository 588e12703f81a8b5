# How many are never infected, by a differential equation with an uncertain rate of contact.
inputs:
  contact: uniform(0.3, 0.4)
model:
  sir:
    start: {well: 990, ill: 10}
    rates:
      well: -contact*well*ill/1000
      ill: contact*well*ill/1000 - ill/7
    times: [0, 100]
outputs:
  y: mean(sir.well[-1])
