"""Ordinary models from many fields, each beside a plain loop, on one CPU core or a GPU.

As a script it runs the jobs that are named, and needs only Python's standard library.
"""

import math
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from command_line import argument_parser, chosen_jobs, print_table
from compiling import compiled
from measure import Bench, Row, agree

MODELS = Path(__file__).resolve().parent / "everyday"
NAMES = sorted(path.stem for path in MODELS.glob("*.yaml"))
COMPILERS = {"cpu": ["g++", "-march=native"], "gpu": ["nvcc", "-x", "cu", "-arch=native"]}
FIRST_SAMPLES = {"cpu": 2**10, "gpu": 2**18}
SECONDS = 0.25


@dataclass
class Estimate:
    samples: int
    value: float
    std_error: float
    seconds: float

    @property
    def rate(self) -> float:
        return self.samples / self.seconds


def run_model(bench: Bench, name: str, samples: int) -> Estimate:
    run = replace(bench, repeats=1).run(MODELS / f"{name}.yaml", samples=samples)
    answer = run["outputs"]["y"]
    return Estimate(run["samples"], answer["value"], answer["std_error"], run["seconds"]["run"])


def run_loop(bench: Bench, name: str, samples: int) -> Estimate:
    program = compiled(bench.tombola.parent, "everyday.cpp", COMPILERS[bench.device])
    done = subprocess.run([program, name, str(samples)], check=True, stdout=subprocess.PIPE)
    value, std_error, seconds = map(float, done.stdout.split())
    return Estimate(samples, value, std_error, seconds)


def fastest(bench: Bench, run: Callable[[int], Estimate]) -> Estimate:
    """Grows the samples until a run takes about SECONDS, and keeps the fastest of some runs."""
    found = run(FIRST_SAMPLES[bench.device])
    while found.seconds < 0.8 * SECONDS:
        found = run(int(min(found.rate * SECONDS, 256 * found.samples)))
    others = [run(found.samples) for _ in range(bench.repeats - 1)]
    return min([found, *others], key=lambda estimate: estimate.seconds)


def compare(bench: Bench, name: str) -> Row:
    ours = fastest(bench, partial(run_model, bench, name))
    theirs = fastest(bench, partial(run_loop, bench, name))
    agree(name, ours.value, theirs.value, 6 * math.hypot(ours.std_error, theirs.std_error))
    return Row(name, ours.rate, "plain loop", theirs.rate)


def everyday(bench: Bench, names: Sequence[str] = NAMES) -> Iterator[Row]:
    rows = []
    for name in names:
        rows.append(compare(bench, name))
        yield rows[-1]
    ours = geometric_mean(row.ours for row in rows)
    theirs = geometric_mean(row.theirs for row in rows)
    yield Row(f"geometric mean of {len(rows)}", ours, "plain loop", theirs)
    worst = min(rows, key=lambda row: row.ratio)
    yield replace(worst, job=f"worst: {worst.job}")


def main() -> None:
    parser = argument_parser("tools/bench/everyday.py", __doc__)
    options = parser.parse_args()
    names = chosen_jobs(parser, options.jobs, NAMES)
    print_table(options, [partial(everyday, names=names)])


JOBS = [everyday]

if __name__ == "__main__":
    main()
