"""The options that choose jobs, and the table that shows their rows."""

import argparse
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from measure import ROOT, Bench, Row

Job = Callable[[Bench], Iterable[Row]]


def argument_parser(program: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=program, description=description)
    parser.add_argument("jobs", nargs="*", help="all of the device's if left out")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--tombola", type=Path, default=ROOT / "build" / "tombola")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest counts")
    return parser


def chosen_jobs(parser: argparse.ArgumentParser, asked: list[str], known: list[str]) -> list[str]:
    for name in asked:
        if name not in known:
            parser.error(f"no job {name}; the jobs are {', '.join(known)}")
    return asked or known


def figure(value: float, unit: str) -> str:
    for prefix, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if unit == "/s" and value >= size:
            return f"{value / size:.3g} {prefix}/s"
    return f"{value:.3g} {unit}"


def print_table(options: argparse.Namespace, jobs: Iterable[Job]) -> None:
    print("| Job | tombola | Peer | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.tombola.resolve(), options.device, Path(scratch), options.repeats)
        for job in jobs:
            for row in job(bench):
                ours, theirs = figure(row.ours, row.unit), figure(row.theirs, row.unit)
                print(
                    f"| {row.job} | {ours} | {row.peer}: {theirs} | {row.ratio:.3g} |", flush=True
                )
