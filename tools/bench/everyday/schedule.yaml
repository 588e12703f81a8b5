# The days that it takes to build a house, from three-point estimates of its ten tasks.
data:
  best: [10, 5, 8, 15, 6, 7, 5, 10, 4, 2]
  likely: [15, 7, 10, 20, 9, 10, 8, 14, 8, 3]
  worst: [40, 14, 18, 35, 20, 16, 17, 25, 20, 8]
inputs:
  days: pert(best, likely, worst)
model:
  foundation: max(days[0], days[1]) + days[2]
  frame: foundation + days[3]
  services: frame + max(days[4], days[5], days[6])
  finish: max(services + days[7], frame + days[8]) + days[9]
outputs:
  y: mean(finish)
