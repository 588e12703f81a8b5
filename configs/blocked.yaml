# Made-up yields. Each field had one plot of each variety, so varieties are shuffled within fields.
title: Do three varieties differ, allowing for the field?
data:
  field: [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5]
  planted: ["a", "b", "c", "a", "b", "c", "a", "b", "c", "a", "b", "c", "a", "b", "c"]
  harvest: [5.1, 5.6, 5.3, 7.0, 7.9, 7.1, 4.2, 4.4, 4.5, 6.3, 7.0, 6.1, 5.8, 6.1, 6.0]
inputs:
  variety: shuffle(planted, within=field)
model:
  totals: harvest @ (column(variety) == unique(planted))
outputs:
  p: pvalue(var(totals))
