title: The share of all compositions of 5,000 into 4 with a chi-square as large as that seen
sampler: all
data:
  seen: [1500, 1100, 1400, 1000]
  E: sum(seen)/4
inputs:
  x: composition(sum(seen), 4)
outputs:
  p: pvalue(sum((x - E)^2/E), observed=sum((seen - E)^2/E))
