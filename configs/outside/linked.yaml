# The same C code, called from the kernel. Build it first, in this folder:
# cc -O2 -shared -fPIC pendulum.c -o libpendulum.so -lm
title: The period of a pendulum, from a library
plugins: [period.hpp]
sampler: sobol
samples: 2^10
inputs:
  L: uniform(0.9, 1.1)
  theta: uniform(0.2, 1.2)
outputs:
  average: mean(period(L, theta))
