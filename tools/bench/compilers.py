"""Compares compilers or instruction sets on the everyday models: compile time and kernel speed.

Each setting is a list of variables, such as 'TOMBOLA_CXX=ziglang' or
'TOMBOLA_CPU_FLAGS=-march=x86-64', and the first is the baseline. Times are user and system CPU
seconds of whole processes on one thread. The settings take turns, and the best run of each counts.
"""

import argparse
import json
import os
import resource
import shlex
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from everyday import MODELS, NAMES, SECONDS
from measure import Bench


def run(bench: Bench, name: str, setting: str, samples: int) -> tuple[float, Any]:
    """The CPU seconds of a run, with those of its compiler, and what it printed."""
    variables = dict(word.split("=", 1) for word in shlex.split(setting))
    environment = {**os.environ, "TOMBOLA_CACHE": str(bench.scratch / "cache"), **variables}
    command = bench.command(MODELS / f"{name}.yaml", samples=samples)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, json.loads(done.stdout)


def compare(bench: Bench, name: str, settings: list[str]) -> list[tuple[float, float]]:
    """For each setting, the seconds to compile and the samples per second."""
    samples = 2**12
    while run(bench, name, settings[0], samples)[1]["seconds"]["run"] < SECONDS / 2:
        samples *= 4
    for entry in (bench.scratch / "cache").iterdir():
        entry.unlink()
    first = [run(bench, name, setting, samples) for setting in settings]
    if any(printed["outputs"] != first[0][1]["outputs"] for _, printed in first):
        print(f"{name}: the results are not identical")
    rounds = [[run(bench, name, one, samples)[0] for one in settings] for _ in range(bench.repeats)]
    cached = [min(times) for times in zip(*rounds, strict=True)]
    return [(cold - warm, samples / warm) for (cold, _), warm in zip(first, cached, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tombola", type=Path)
    parser.add_argument("settings", nargs="+")
    parser.add_argument("--models", nargs="+", default=NAMES, choices=NAMES, metavar="NAME")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print("For each setting: seconds to compile, and their ratio; the ratio of speeds")
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.tombola.resolve(), "cpu", Path(scratch), options.repeats)
        for name in options.models:
            row = compare(bench, name, options.settings)
            ratios.append([(wait, wait / row[0][0], rate / row[0][1]) for wait, rate in row])
            print_row(name, ratios[-1])
    columns = [zip(*column, strict=True) for column in zip(*ratios, strict=True)]
    print_row("geometric mean", [tuple(map(geometric_mean, column)) for column in columns])


def print_row(name: str, cells: Any) -> None:
    print(
        f"{name:17}", *("| {:5.2f} s {:5.2f} {:5.2f}".format(*cell) for cell in cells), flush=True
    )


if __name__ == "__main__":
    main()
