# A C program as the model. Build it first, in this folder: cc -O2 pendulum.c -o pendulum -lm
title: The period of a pendulum
sampler: sobol
samples: 2^10
inputs:
  L: uniform(0.9, 1.1)      # length, m
  theta: uniform(0.2, 1.2)  # the angle that it is released from, radians
model:
  pendulum(length, angle):
    command: [./pendulum]
    results: [period, speed]
  swing: pendulum(L, theta)
outputs:
  period: mean(swing.period)
  fastest: top(swing.speed, 1, show=[L, theta])
