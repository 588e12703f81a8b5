title: The area of a disc
sampler: sobol          # or philox, halton, latin; `tombola list` names everything
samples: 2^20
data:                   # computed once
  limit: 300
inputs:                 # what is random
  radius: normal(10, 0.1)
model:                  # computed for each sample
  area: pi*radius^2
outputs:                # reduced over the samples
  average: mean(area)
  too_small: probability(area < limit)
  spread: histogram(area)
