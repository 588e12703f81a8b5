"""Runs jobs beside their fastest peers, checks that the answers agree, and prints the ratios."""

import argparse
import ctypes
import importlib
import os
import tempfile
from pathlib import Path

from measure import ROOT, Bench


def figure(value: float, unit: str) -> str:
    for prefix, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if unit == "/s" and value >= size:
            return f"{value / size:.3g} {prefix}/s"
    return f"{value:.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench/run", description=__doc__)
    parser.add_argument("jobs", nargs="*", help="all of the device's if left out")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--tombola", type=Path, default=ROOT / "build" / "tombola")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest counts")
    options = parser.parse_args()

    # Before numpy and JAX are loaded: one core each, and no grabbing of the GPU's memory.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ.update(XLA_PYTHON_CLIENT_PREALLOCATE="false")
    # The peers' temporary arrays are to be used again, and not mapped and faulted in each time.
    trim_threshold, mmap_threshold = -1, -3
    ctypes.CDLL(None).mallopt(mmap_threshold, 2**25)
    ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
    names = (options.device, f"{options.device}_library", "variants")
    modules = map(importlib.import_module, names)
    jobs = {job.__name__: job for module in modules for job in module.JOBS}
    for name in options.jobs:
        if name not in jobs:
            parser.error(f"no job {name}; the jobs are {', '.join(jobs)}")

    print("| Job | tombola | Peer | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.tombola.resolve(), options.device, Path(scratch), options.repeats)
        for name in options.jobs or jobs:
            for row in jobs[name](bench):
                ours, theirs = figure(row.ours, row.unit), figure(row.theirs, row.unit)
                print(
                    f"| {row.job} | {ours} | {row.peer}: {theirs} | {row.ratio:.3g} |", flush=True
                )


main()
