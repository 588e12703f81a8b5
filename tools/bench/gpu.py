"""Jobs on a GPU."""

import math
import subprocess
from collections.abc import Iterator
from typing import Any

import numpy as np
import problems
import torch
from compiling import compiled
from gpu_library import nvcc
from measure import CONFIGS, EXPERIMENTS, Bench, Row, agree, agree_as_shares, rate


def borehole(bench: Bench) -> Iterator[Row]:
    program = compiled(bench.tombola.parent, "borehole.cu", [*nvcc(), "-lcurand"])
    printed = subprocess.run([program], check=True, capture_output=True, text=True).stdout
    theirs, mean = map(float, printed.split())
    ours = bench.run(CONFIGS / "borehole.yaml", samples=2**36)
    agree("borehole", ours["outputs"]["average"]["value"], mean, 0.02)
    yield Row("borehole", rate(ours), "cuRAND, a kernel and CUB", theirs)


def asian(bench: Bench) -> Iterator[Row]:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    count = 2**23

    def whole(key: Any) -> Any:
        steps = 0.03 / 64 + 0.2 / 8 * jax.random.normal(key, (64, count), jnp.float64)
        return jnp.exp(jnp.cumsum(steps, axis=0)).mean(axis=0)

    def stepped(key: Any) -> Any:
        def step(state: Any, own: Any) -> Any:
            growth = state[0] + 0.03 / 64 + 0.2 / 8 * jax.random.normal(own, (count,), jnp.float64)
            return (growth, state[1] + jnp.exp(growth)), None

        start = (jnp.zeros(count), jnp.zeros(count))
        return jax.lax.scan(step, start, jax.random.split(key, 64), unroll=8)[0][1] / 64

    def measure(averages: Any) -> tuple[float, float]:
        price = jax.jit(lambda key: jnp.maximum(100 * averages(key) - 100, 0).mean())
        return bench.timed(lambda: math.exp(-0.05) * float(price(jax.random.key(0))))

    seconds, price = min(measure(whole), measure(stepped))
    ours = bench.run(EXPERIMENTS / "asian.yaml", samples=2**31)
    agree("asian", ours["outputs"]["price"]["value"], price, 0.02)
    yield Row("asian", rate(ours), "JAX", count / seconds)


def permutation(bench: Bench) -> Iterator[Row]:
    values, count = problems.two_groups(), 2**22
    y = torch.tensor(values, device="cuda")

    def peer() -> float:
        chosen = torch.rand(count, 100, device="cuda").argsort(dim=1)[:, :50]
        return float((y[chosen].sum(1) >= y[:50].sum()).double().mean())

    seconds, p = bench.timed(peer)
    data = f"flatten({problems.table(bench.scratch / 'y.csv', values)})"
    ours = bench.run(EXPERIMENTS / "permutation.yaml", samples=2**33, y=data)
    agree_as_shares("permutation", ours["outputs"]["p"]["value"], p, count)
    yield Row("permutation test", rate(ours), "torch", count / seconds)


def max_t(bench: Bench) -> Iterator[Row]:
    values, count = problems.expression(), 2**17
    x = torch.tensor(values, device="cuda")
    squares = x * x
    labels = (torch.arange(problems.TISSUES, device="cuda") < problems.TUMOURS).double()
    observed = problems.welch(labels, x, squares)

    def peer() -> Any:
        members = labels[torch.rand(count, problems.TISSUES, device="cuda").argsort(dim=1)]
        greatest = problems.welch(members, x, squares).amax(1).sort().values
        return 1 - torch.searchsorted(greatest, observed).cpu().numpy() / count

    seconds, p = bench.timed(peer)
    data = problems.table(bench.scratch / "x.csv", values)
    ours = bench.run(EXPERIMENTS / "max-t.yaml", samples=2**24, X=data)
    for gene in range(50):
        agree_as_shares("max-T", ours["outputs"]["p"]["value"][gene], p[gene], count)
    yield Row("max-T", rate(ours), "torch matrix products", count / seconds)


def correlation(bench: Bench) -> Iterator[Row]:
    n, count = 10**6, 2000
    i = torch.arange(1, n + 1, device="cuda", dtype=torch.float64)
    x, y = i.sin() - i.sin().mean(), (i * i).cos() - (i * i).cos().mean()

    def peer() -> float:
        products = torch.stack([x @ y[torch.randperm(n, device="cuda")] for _ in range(count)])
        return float((products >= x @ y).double().mean())

    seconds, p = bench.timed(peer)
    ours = bench.run(EXPERIMENTS / "correlation.yaml", samples=10**4)
    agree_as_shares("correlation", ours["outputs"]["p"]["value"], p, count)
    yield Row("correlation test of 1e6 pairs", rate(ours), "torch.randperm", count / seconds)


def compositions(bench: Bench) -> Iterator[Row]:
    """Filtering the cube, and for the check, all of it that lies within the observed distance."""
    seen = np.array([1500, 1100, 1400, 1000])
    limit = int(((seen - 1250) ** 2).sum())
    axis = torch.arange(5001, device="cuda", dtype=torch.int32)
    middle = axis[:, None] + axis
    squares = (axis[:, None] - 1250) ** 2 + (axis - 1250) ** 2

    def peer() -> int:
        hits = torch.zeros((), device="cuda", dtype=torch.int64)
        for first in range(5001):
            last = 5000 - first - middle
            far = squares + (last - 1250) ** 2 >= limit - (first - 1250) ** 2
            hits += ((last >= 0) & far).sum()
        return int(hits)

    seconds, hits = bench.timed(peer)
    ours = bench.run(EXPERIMENTS / "compositions.yaml")
    agree("compositions", ours["outputs"]["p"]["hits"], hits, 0)
    yield Row("compositions", rate(ours), "torch, filtering the cube", ours["samples"] / seconds)


JOBS = [borehole, asian, permutation, max_t, correlation, compositions]
