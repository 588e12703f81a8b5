"""Jobs on one CPU core."""

import dataclasses
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import problems
from measure import CONFIGS, EXPERIMENTS, Bench, Row, agree, agree_as_shares, rate
from scipy import integrate, special, stats

BOREHOLE_LOW = [0.05, 100, 63070, 990, 63.1, 700, 1120, 9855]
BOREHOLE_HIGH = [0.15, 50000, 115600, 1110, 116, 820, 1680, 12045]
ASIAN_TIMES = np.arange(1, 65) / 64


def borehole_flow(x: Any) -> Any:
    rw, r, tu, hu, tl, hl, length, kw = x
    g = np.log(r / rw)
    return 2 * np.pi * tu * (hu - hl) / (g * (1 + 2 * length * tu / (g * rw**2 * kw) + tu / tl))


def borehole(bench: Bench) -> Iterator[Row]:
    chunk, chunks = 2**14, 64

    def peer() -> float:
        points = stats.qmc.Halton(8, seed=0)
        total, squares, counts = 0.0, 0.0, np.zeros(256)
        for _ in range(chunks):
            x = stats.qmc.scale(points.random(chunk), BOREHOLE_LOW, BOREHOLE_HIGH)
            flow = borehole_flow(x.T)
            total, squares = total + flow.sum(), squares + flow @ flow
            counts += np.histogram(flow, 256, (0, 320))[0]
        return total / (chunk * chunks)

    seconds, mean = bench.timed(peer)
    ours = bench.run(CONFIGS / "borehole.yaml", samples=2**27)
    agree("borehole", ours["outputs"]["average"]["value"], mean, 0.01)
    yield Row("borehole", rate(ours), "scipy.stats.qmc", chunk * chunks / seconds)


def asian(bench: Bench) -> Iterator[Row]:
    chunk, chunks = 2**10, 512

    def peer() -> float:
        random, total = np.random.default_rng(0), 0.0
        for _ in range(chunks):
            steps = random.normal(0.03 / 64, 0.2 / 8, (chunk, 64))
            paths = np.exp(np.cumsum(steps, axis=1, out=steps), out=steps)
            total += np.maximum(100 * paths.mean(axis=1) - 100, 0).sum()
        return float(np.exp(-0.05) * total / (chunk * chunks))

    seconds, price = bench.timed(peer)
    ours = bench.run(EXPERIMENTS / "asian.yaml", samples=2**22)
    agree("asian", ours["outputs"]["price"]["value"], price, 0.06)
    yield Row("asian", rate(ours), "numpy", chunk * chunks / seconds)


def asian_to_target(bench: Bench) -> Iterator[Row]:
    """Both use 16 scrambles of Sobol points, PCA paths and the geometric control. Both double
    their samples, so luck can halve or double one run's time: this is the mean over 6 seeds."""

    def peer(seed: int) -> float:
        values, vectors = np.linalg.eigh(np.minimum.outer(ASIAN_TIMES, ASIAN_TIMES))
        factor = 0.2 * (vectors * np.sqrt(values))[:, ::-1].T
        centre = np.log(100) + 0.03 * ASIAN_TIMES.mean()
        width = 0.2 * np.sqrt(65 * 129 / 6) / 64
        z = (centre - np.log(100)) / width
        known = np.exp(centre + width**2 / 2) * special.ndtr(z + width) - 100 * special.ndtr(z)
        engines = [stats.qmc.Sobol(64, seed=16 * seed + k) for k in range(16)]
        sums, count, chunk = np.zeros((16, 4)), 0, 1024
        while True:
            more = max(count, chunk)
            for own, engine in zip(sums, engines, strict=True):
                for _ in range(more // chunk):
                    u = engine.random(chunk) + 2**-31  # Its 30 bits can all be 0.
                    growth = 0.03 * ASIAN_TIMES + special.ndtri(u) @ factor
                    call = np.maximum(100 * np.exp(growth).mean(axis=1) - 100, 0)
                    control = np.maximum(100 * np.exp(growth.mean(axis=1)) - 100, 0)
                    own += call.sum(), control.sum(), call @ control, control @ control
            count += more
            x, y, xy, yy = sums.mean(axis=0) / count
            slope = (xy - x * y) / (yy - y * y)
            prices = np.exp(-0.05) * (sums[:, 0] / count - slope * (sums[:, 1] / count - known))
            if prices.std(ddof=1) / 4 <= 1e-5:
                return float(prices.mean())

    once = dataclasses.replace(bench, repeats=1)
    ours, theirs = 0.0, 0.0
    for seed in range(6):
        start = time.perf_counter()
        price = peer(seed)
        theirs += (time.perf_counter() - start) / 6
        run = once.run(CONFIGS / "asian.yaml", stop__error=1e-5, seed=seed)
        agree("asian to 1e-5", run["outputs"]["price"]["value"], price, 1e-4)
        ours += run["seconds"]["run"] / 6
    yield Row("asian to an error of 1e-5", ours, "scipy", theirs, "s")


def permutation(bench: Bench) -> Iterator[Row]:
    y, count = problems.two_groups(), 200_000

    def gap(a: Any, b: Any, axis: int) -> Any:
        return a.mean(axis=axis) - b.mean(axis=axis)

    seconds, result = bench.timed(
        lambda: stats.permutation_test(
            (y[:50], y[50:]), gap, n_resamples=count, batch=2000, alternative="greater", rng=0
        )
    )
    data = f"flatten({problems.table(bench.scratch / 'y.csv', y)})"
    ours = bench.run(EXPERIMENTS / "permutation.yaml", samples=2**24, y=data)
    agree_as_shares("permutation", ours["outputs"]["p"]["value"], result.pvalue, count)
    yield Row("permutation test", rate(ours), "scipy", count / seconds)


def max_t(bench: Bench) -> Iterator[Row]:
    x, chunk, chunks = problems.expression(), 32, 256
    labels = (np.arange(problems.TISSUES) < problems.TUMOURS).astype(float)
    squares = x * x
    observed = problems.welch(labels, x, squares)

    def peer() -> Any:
        random, rows = np.random.default_rng(0), np.tile(labels, (chunk, 1))
        greatest = [
            problems.welch(random.permuted(rows, axis=1), x, squares).max(1) for _ in range(chunks)
        ]
        return 1 - np.searchsorted(np.sort(np.concatenate(greatest)), observed) / (chunk * chunks)

    seconds, p = bench.timed(peer)
    data = problems.table(bench.scratch / "x.csv", x)
    ours = bench.run(EXPERIMENTS / "max-t.yaml", samples=2**16, X=data)
    for gene in range(50):
        agree_as_shares("max-T", ours["outputs"]["p"]["value"][gene], p[gene], chunk * chunks)
    yield Row("max-T", rate(ours), "numpy matrix products", chunk * chunks / seconds)


def compositions_of(total: int, parts: int) -> Any:
    """All of them, built a column at a time."""
    rows: Any = np.zeros((1, 0), np.int16)
    left = np.array([total])
    for _ in range(parts - 1):
        taken = np.arange((left + 1).sum()) - np.repeat(np.cumsum(left + 1) - left - 1, left + 1)
        rows = np.column_stack([np.repeat(rows, left + 1, axis=0), taken.astype(np.int16)])
        left = np.repeat(left, left + 1) - taken
    return np.column_stack([rows, left.astype(np.int16)])


def mendel(bench: Bench) -> Iterator[Row]:
    seen, p = np.array([315, 108, 101, 32]), np.array([9, 3, 3, 1]) / 16

    def statistics(x: Any) -> Any:
        expected = 556 * p
        log_p = special.gammaln(557) + (x * np.log(p) - log_factorial[x]).sum(-1)
        ratio = 2 * special.xlogy(x, x / expected).sum(-1)
        return -log_p, ratio, ((x - expected) ** 2 / expected).sum(-1)

    log_factorial = special.gammaln(np.arange(557) + 1)
    observed = statistics(seen)

    def peer() -> Any:
        sums = np.zeros(3)
        for first in range(557):
            rest = compositions_of(556 - first, 3)
            found = statistics(np.column_stack([np.full(len(rest), first), rest]))
            weight = np.exp(-found[0])
            sums += [weight @ (s >= o - 1e-9) for s, o in zip(found, observed, strict=True)]
        return sums

    seconds, values = bench.timed(peer)
    ours = bench.run(CONFIGS / "mendel.yaml")
    for output, value in zip(ours["outputs"].values(), values, strict=True):
        agree("Mendel", output["value"], value, 1e-8)
    yield Row("Mendel's peas", rate(ours), "numpy", ours["samples"] / seconds)


def portfolios(bench: Bench) -> Iterator[Row]:
    returns = np.random.default_rng(3).normal(0.01, 0.05, (60, 10))
    mu, covariance = returns.mean(0), np.cov(returns.T)

    def peer() -> float:
        best = []
        for first in range(21):
            rest = compositions_of(20 - first, 9)
            for part in np.array_split(rest, len(rest) // 8192 + 1):
                w = np.column_stack([np.full(len(part), first), part]) / 20
                sharpe = w @ mu / np.sqrt(np.einsum("ij,ij->i", w @ covariance, w))
                best.append(np.partition(sharpe, max(len(sharpe) - 10, 0))[-10:])
        return float(np.concatenate(best).max())

    seconds, top = bench.timed(peer)
    data = problems.table(bench.scratch / "r.csv", returns)
    ours = bench.run(EXPERIMENTS / "portfolios.yaml", R=data)
    agree("portfolios", ours["outputs"]["best"]["value"][0], top, 1e-12)
    yield Row("portfolios", rate(ours), "numpy", ours["samples"] / seconds)


def equation(bench: Bench) -> Iterator[Row]:
    contacts = 0.3 + (np.arange(64) + 0.5) / 640

    def spared(contact: float) -> float:
        def rates(_: float, y: Any) -> list[float]:
            caught = contact * y[0] * y[1] / 1000
            return [-caught, caught - y[1] / 7]

        solution = integrate.solve_ivp(rates, (0, 100), [990, 10], rtol=1e-8, atol=1e-12)
        return float(solution.y[0, -1])

    seconds, mean = bench.timed(lambda: float(np.mean([spared(c) for c in contacts])))
    ours = bench.run(EXPERIMENTS.parent / "everyday" / "sir.yaml", samples=2**17, sampler="sobol")
    agree("equation", ours["outputs"]["y"]["value"], mean, 0.01)
    yield Row("differential equation", rate(ours), "scipy's solve_ivp", len(contacts) / seconds)


def threads(bench: Bench) -> Iterator[Row]:
    listing = subprocess.run(["lscpu", "-p=core"], check=True, capture_output=True, text=True)
    cores = len({line for line in listing.stdout.splitlines() if not line.startswith("#")})
    one = bench.run(CONFIGS / "borehole.yaml", samples=2**27)
    many = bench.run(CONFIGS / "borehole.yaml", cores, samples=2**27 * cores)
    yield Row(
        f"borehole on {cores} cores", rate(many), f"{cores} times one core", cores * rate(one)
    )


def start_up(bench: Bench) -> Iterator[Row]:
    words = bench.command(CONFIGS / "borehole.yaml", os.cpu_count() or 1, samples=1000)
    cache = bench.scratch / "cache"

    def start(cold: bool) -> None:
        if cold:
            shutil.rmtree(cache, ignore_errors=True)
        environment = {**os.environ, "TOMBOLA_CACHE": str(cache)}
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL, env=environment)

    importing, _ = bench.timed(
        lambda: subprocess.run([sys.executable, "-c", "import scipy.stats"], check=True)
    )
    for name, cold in (("compiling", True), ("cached", False)):
        seconds, _ = bench.timed(lambda cold=cold: start(cold))  # type: ignore[misc]
        yield Row(f"start-up, {name}", seconds, "import scipy.stats", importing, "s")


def peak_megabytes(words: list[str]) -> float:
    """Of a run whose kernel is cached. GNU time starts it, since a child of this process
    would be charged with this process's own memory."""
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    timed = subprocess.run(["time", "-f", "%M", *words], check=True, capture_output=True, text=True)
    return int(timed.stderr.split()[-1]) / 1024


def memory(bench: Bench) -> Iterator[Row]:
    for name, file in (
        ("borehole", CONFIGS / "borehole.yaml"),
        ("permutation test", EXPERIMENTS / "permutation.yaml"),
    ):
        few, many = (
            peak_megabytes(bench.command(file, os.cpu_count() or 1, samples=samples))
            for samples in (10**6, 10**9)
        )
        yield Row(f"memory, {name}, 1e9 samples", many, "1e6 samples", few, "MB")


JOBS = [
    borehole,
    asian,
    asian_to_target,
    permutation,
    max_t,
    mendel,
    portfolios,
    equation,
    threads,
    start_up,
    memory,
]
