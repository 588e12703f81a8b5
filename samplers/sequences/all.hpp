/*
tombola: 1
sampler: all
summary: Every case once, for the exact answer.
manual: |
  Visits every combination of the inputs' values, weighted by its probability, in ascending
  lexicographic order with the last input fastest. Every input must have finitely many values, and
  there must be fewer than 2^63 cases. `samples` is not used.
points: cases
*/
#pragma once

// There are no coordinates: the engine steps through each input's own `unrank` and `next`.
