# The bootstrap's mean of the median of 201 incomes.
data:
  incomes: 30*exp(sin((1..201)^2))
inputs:
  drawn: resample(incomes)
outputs:
  y: mean(median(drawn))
