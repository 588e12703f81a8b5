# Made-up patients. Freedman and Lane's test shuffles the residuals of the model without dose.
title: Does dose matter, once age is allowed for?
data:
  age: [34, 41, 45, 48, 52, 55, 59, 61, 66, 70, 72, 78]
  dose: [1, 3, 2, 5, 1, 4, 6, 2, 5, 3, 7, 4]
  pressure: [121, 122, 128, 123, 134, 131, 128, 139, 135, 143, 137, 146]
  n: len(age)
  Z: transpose([1 + 0*age, age])
  identity: 1*(column(1..n) == (1..n))
  residual_maker: identity - Z @ solve(Z, identity)
  x: residual_maker @ dose
inputs:
  e: shuffle(residual_maker @ pressure)
model:
  r: corr(x, residual_maker @ e)
  t: r*sqrt((n - 3)/(1 - r^2))
outputs:
  dose_effect: pvalue(abs(t))
