# A five-year note that is called on the first month's end above its start, and has a daily barrier.
data: {dt: 1/252}
model:
  note:
    start: {x: 0, lowest: 0}
    steps: 1260
    repeat:
      x: x + 0.01*dt + 0.25*sqrt(dt)*normal()
      lowest: min(lowest, x)
    until: step % 21 == 20 and x > 0
outputs:
  y: mean(where(note.x > 0, 1 + 0.08*note.steps*dt, where(note.lowest < log(0.6), exp(note.x), 1)))
