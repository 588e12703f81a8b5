# The chance that an A/B test finds a lift of 10% on a conversion rate that is not yet known.
data: {visitors: 20000}
inputs:
  baseline: beta(40, 960)
  a: binomial(visitors, baseline)
  b: binomial(visitors, 1.1*baseline)
model:
  pooled: (a + b)/(2*visitors)
  z: (b - a)/sqrt(2*visitors*pooled*(1 - pooled))
outputs:
  y: mean(z > 1.96)
