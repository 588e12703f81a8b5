# The power of a rank-sum test in a clinical trial with heavy tails and 40 patients in each arm.
data:
  n: 40
  treated: (1..(2*n)) > n
inputs:
  response: student_t(5, loc=0.6*treated)
model:
  U: sum(rank(response)[treated]) - n*(n + 1)/2
  z: (U - n^2/2)/sqrt(n^2*(2*n + 1)/12)
outputs:
  y: mean(abs(z) > 1.96)
