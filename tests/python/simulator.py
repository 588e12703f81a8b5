"""A stand-in for a user's program. It logs the rows that it finishes, and misbehaves on request."""

import csv
import os
import sys
import time
from pathlib import Path

rows = [[float(cell) for cell in row] for row in list(csv.reader(sys.stdin))[1:]]
log = Path("rows.log")
# The file `fault` holds a number of rows, and what to do once so many have been logged.
if Path("fault").exists():
    after, fault = Path("fault").read_text().split(maxsplit=1)
    if (len(log.read_text().splitlines()) if log.exists() else 0) >= int(after):
        if fault == "hang":
            helper = os.posix_spawnp("sleep", ["sleep", "600"], os.environ)
            Path("pids.new").write_text(f"{os.getpid()} {helper}")
            Path("pids.new").rename("pids")
            time.sleep(600)
        exec(fault)

print("tip,stress")
for load, length in rows:
    print(f"{load * (length * length) / 4!r},{load * length!r}")
with log.open("a") as file:
    rank = os.environ.get("OMPI_COMM_WORLD_RANK", "0")
    file.write("".join(f"{rank} {len(rows)} {row}\n" for row in rows))
