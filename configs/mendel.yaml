# Mendel's (1866) 556 peas: round yellow, round green, wrinkled yellow and wrinkled green.
title: Mendel's peas against 9 to 3 to 3 to 1, exactly
sampler: all
data:
  seen: [315, 108, 101, 32]
  p: normalize([9, 3, 3, 1])
  expected: sum(seen)*p
inputs:
  x: multinomial(sum(seen), p, observed=seen)
outputs:
  by_probability: pvalue(logprob(x), tail=lower)
  by_ratio: pvalue(2*sum(xlogy(x, x/expected)))
  by_chi2: pvalue(sum((x - expected)^2/expected))
