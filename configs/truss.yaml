# A made-up Warren truss of seven steel bars, solved by the stiffness method for each sample.
#
#      3---4
#     / \ / \
#    0---1---2     Joint 0 is pinned, joint 2 is on rollers, and the load hangs from joint 1.
title: How far does the truss sag?
sampler: sobol
samples: 2^16
data:
  x: [0, 4, 8, 2, 6]  # m, for each joint
  y: [0, 0, 0, 3, 3]
  bars: ["0-1", "1-2", "3-4", "0-3", "1-3", "1-4", "2-4"]
  first: [0, 1, 3, 0, 1, 1, 2]
  second: [1, 2, 4, 3, 3, 4, 4]
  ends: (column(second) == (0..4)) - (column(first) == (0..4))
  length: hypot(ends @ x, ends @ y)
  # A row for each way that a joint is free to move, first along x and then along y, with the
  # stretch that it gives each bar.
  stretch: concat(transpose(ends)*(ends @ x)/length, transpose(ends)*(ends @ y)/length)[[1, 2, 3, 4, 6, 8, 9]]
  down: -eye(7)[4]
inputs:
  modulus: lognormal(log(200e9), 0.05)      # Pa
  area: lognormal(log(5e-4), 0.1, size=7)   # m^2
  load: gumbel(80e3, 10e3)                  # N
model:
  stiffness: modulus*area/length
  movement: solve((stretch*stiffness) @ transpose(stretch), load*down)
  stress: labelled(stiffness*(movement @ stretch)/area/1e6, bars)  # MPa
outputs:
  sag: mean(1000*movement @ down)  # mm
  stresses: mean(stress)
  worst_stress: quantile(max(abs(stress)), 0.99)
