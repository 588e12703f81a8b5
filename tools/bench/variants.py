"""Variants of the jobs, on either device. Each is set against the job that it varies, item for
item, so a low ratio shows a model that has left the fast path."""

from collections.abc import Iterator
from pathlib import Path

import problems
from measure import CONFIGS, EXPERIMENTS, Bench, Row, agree, rate


class Family:
    """A job, and its rate in items a second. A GPU gets 256 times the samples."""

    def __init__(self, bench: Bench, name: str, file: Path, items: int, **settings: object) -> None:
        self.bench, self.name, self.file, self.settings = bench, name, file, settings
        self.plain = self.measure(items, {})

    def measure(self, items: int, changes: dict[str, object]) -> float:
        settings = self.settings | changes
        if self.bench.device == "gpu":
            settings["samples"] = f"256*{settings['samples']}"
        run = self.bench.run(self.file, 1, **settings)
        self.outputs = run["outputs"]
        return rate(run) * items

    def varied(self, what: str, items: int, **changes: object) -> Row:
        return Row(what, self.measure(items, changes), self.name, self.plain)

    def check(self, output: str, truth: float) -> None:
        found = self.outputs[output]
        agree(self.name, found["value"], truth, 7 * found["std_error"] + 1e-6 * abs(truth))


def statistics(bench: Bench) -> Iterator[Row]:
    def data(first: int, second: int) -> str:
        path = bench.scratch / f"{first}.csv"
        return f"flatten({problems.table(path, problems.two_groups(first, second))})"

    file = EXPERIMENTS / "permutation.yaml"
    family = Family(bench, "means of 50 + 50", file, 100, y=data(50, 50), samples="2^22")
    yield family.varied("groups of 7 + 12", 19, y=data(7, 12), first=7, samples="2^24")
    yield family.varied("groups of 300 + 700", 1000, y=data(300, 700), first=300, samples="2^19")
    yield family.varied("medians", 100, gap="median(y[g]) - median(y[not g])", samples="2^21")
    yield family.varied("a sum of ranks", 100, gap="sum(rank(y)[g])")


def paths(bench: Bench) -> Iterator[Row]:
    family = Family(bench, "asian", EXPERIMENTS / "asian.yaml", 64, samples="2^20")
    price = family.outputs["price"]["value"]
    yield family.varied("252 steps", 252, m=252, samples="2^18")
    yield family.varied("single precision", 64, precision="single")
    family.check("price", price)


def outputs(bench: Bench) -> Iterator[Row]:
    family = Family(bench, "borehole", CONFIGS / "borehole.yaml", 1, samples="2^25")
    mean = family.outputs["average"]["value"]
    yield family.varied("with quantiles", 1, outputs__q="quantile(flow, [0.05, 0.5, 0.95])")
    yield family.varied("single precision", 1, precision="single")
    family.check("average", mean)


def inputs(bench: Bench) -> Iterator[Row]:
    family = Family(bench, "8 normal inputs", EXPERIMENTS / "inputs.yaml", 8, samples="2^22")
    for name, arguments, mean in (("gamma", "2.5, scale=2", 5), ("poisson", "4.5", 4.5)):
        yield family.varied(f"{name} inputs", 8, x=f"{name}({arguments}, size=8)")
        family.check("answer", 8 * mean)
    for sampler in ("sobol", "halton", "latin"):
        wide = {"x": "normal(1, 1, size=1000)", "sampler": sampler, "samples": "2^15"}
        yield family.varied(f"1,000 dimensions of {sampler}", 1000, **wide)
        family.check("answer", 1000)


def variants(bench: Bench) -> Iterator[Row]:
    for family in (statistics, paths, outputs, inputs):
        yield from family(bench)


JOBS = [variants]
