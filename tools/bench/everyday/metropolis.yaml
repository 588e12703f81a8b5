# The mean square along a Metropolis chain of 200 steps in a double well.
data:
  energy(x): (x^2 - 1)^2
model:
  chain:
    start: {x: 0, squares: 0}
    steps: 200
    repeat:
      proposal: x + normal()
      x: where(uniform() < exp(energy(x) - energy(proposal)), proposal, x)
      squares: squares + x^2
outputs:
  y: mean(chain.squares/200)
