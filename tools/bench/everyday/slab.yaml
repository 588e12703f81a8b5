# The share of neutrons that pass through a slab five free paths thick.
model:
  neutron:
    start: {depth: 0, cosine: 1}
    repeat:
      depth: depth + cosine*exponential(rate=1)
      cosine: uniform(-1, 1)
      absorbed: bernoulli(0.05)
    until: absorbed or depth < 0 or depth > 5
outputs:
  y: mean(neutron.depth > 5)
