# The chance that an insurer is ruined within 500 years.
model:
  firm:
    start: {capital: 3, time: 0}
    repeat:
      wait: exponential(rate=1)
      time: time + wait
      capital: capital + 1.1*wait - exponential(rate=1)
    until: capital < 0 or time > 500
outputs:
  y: mean(firm.time <= 500)
