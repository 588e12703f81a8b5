# Mantel's test of whether 30 sites differ more in their species the further apart they lie.
data:
  east: sin(1..30)
  north: cos((1..30)^2)
  richness: sin((1..30)^3)
  distance: hypot(column(east) - east, column(north) - north)
  difference: abs(column(richness) - richness)
  observed: sum(sum(distance*difference))
inputs:
  p: shuffle(0..29)
outputs:
  y: mean(sum(sum(distance*difference[p, p])) >= observed)
