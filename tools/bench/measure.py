"""What every job needs: running tombola, timing a peer, and checking that they agree."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
CONFIGS = ROOT / "configs"
EXPERIMENTS = Path(__file__).resolve().parent / "experiments"

T = TypeVar("T")


@dataclass
class Row:
    """Both figures are of the same thing; `ratio` is above 1 where tombola does better."""

    job: str
    ours: float
    peer: str
    theirs: float
    unit: str = "/s"

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs if self.unit == "/s" else self.theirs / self.ours


@dataclass
class Bench:
    tombola: Path
    device: str
    scratch: Path
    repeats: int

    def command(self, file: Path, threads: int = 1, **settings: object) -> list[str]:
        words = [str(self.tombola), "run", str(file), "--json", "--device", self.device]
        words += [
            "--threads",
            str(threads),
            "--quiet",
            "--force",
            "-o",
            str(self.scratch / "out.h5"),
        ]
        for name, value in settings.items():
            words += ["--set", f"{name.replace('__', '.')}={value}"]
        return words

    def run(self, file: Path, threads: int = 1, **settings: object) -> Any:
        """The JSON of the fastest of some runs."""
        words = self.command(file, threads, **settings)
        runs = [
            json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
            for _ in range(self.repeats)
        ]
        return min(runs, key=lambda run: run["seconds"]["run"])

    def timed(self, work: Callable[[], T]) -> tuple[float, T]:
        """The fastest of some calls, after one to warm up. `work` must wait for its result."""
        result = work()
        times = []
        for _ in range(self.repeats):
            start = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - start)
        return min(times), result


def rate(run: Any) -> float:
    return float(run["samples"] / run["seconds"]["run"])


def agree(what: str, ours: float, theirs: float, tolerance: float) -> None:
    if not abs(ours - theirs) <= tolerance:
        raise SystemExit(f"{what}: tombola gives {ours} and its peer {theirs}")


def agree_as_shares(what: str, ours: float, theirs: float, samples: float) -> None:
    """Two estimates of a probability, the rougher of them from so many samples."""
    agree(what, ours, theirs, 7 * (max(ours * (1 - ours), 1 / samples) / samples) ** 0.5)
