"""Measures each sampler's error against samples, and prints the plot as SVG."""

import json
import math
import subprocess
import tempfile
from pathlib import Path

from measure import CONFIGS, ROOT, Bench

TRUTH = 77.651316
POWERS = range(8, 21, 2)
COLOURS = {"philox": "#555555", "latin": "#b35900", "halton": "#0072b2", "sobol": "#007a59"}


def error(bench: Bench, sampler: str, samples: int) -> float:
    """The root mean square error of the borehole's mean flow, over 30 seeds."""
    words = bench.command(CONFIGS / "borehole.yaml", sampler=sampler, samples=samples)
    words += ["--sweep", "seed=" + ",".join(map(str, range(30)))]
    runs = json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)
    return math.sqrt(sum((run["outputs"]["average"]["value"] - TRUTH) ** 2 for run in runs) / 30)


def place(power: int, value: float) -> tuple[float, float]:
    return 70 + 38 * (power - 8), round(70 - 50 * math.log10(value), 1)


def main() -> None:
    print('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 375" font-family="sans-serif">')
    print('<rect width="600" height="375" fill="white"/><g font-size="13">')
    print('<text x="70" y="16">Root mean square error of the mean flow</text>')
    for exponent in range(-5, 1):
        y = place(8, 10**exponent)[1]
        print(f'<path d="M70 {y}H526" stroke="#ddd"/>')
        print(f'<text x="62" y="{y + 4}" text-anchor="end">1e{exponent}</text>')
    for power in POWERS:
        print(f'<text x="{place(power, 1)[0]}" y="342" text-anchor="middle">2^{power}</text>')
    print('<text x="298" y="365" text-anchor="middle">samples</text>')
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(ROOT / "build" / "tombola", "cpu", Path(scratch), 1)
        for sampler, colour in COLOURS.items():
            points = [place(power, error(bench, sampler, 2**power)) for power in POWERS]
            line = " ".join(f"{x},{y}" for x, y in points)
            print(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
            print(f'<text x="533" y="{points[-1][1] + 4}" fill="{colour}">{sampler}</text>')
    print("</g></svg>")


if __name__ == "__main__":
    main()
