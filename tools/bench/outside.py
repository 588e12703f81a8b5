"""A Python function as the model, beside numpy doing the whole job."""

import importlib
import os
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from measure import ROOT, Bench, Row, agree


def area(width: Any, height: Any) -> Any:
    return width * height


def function(bench: Bench) -> Iterator[Row]:
    sys.path.insert(0, str(ROOT / "tools" / "python"))
    os.environ["PATH"] = f"{bench.tombola.absolute().parent}{os.pathsep}{os.environ['PATH']}"
    tombola = importlib.import_module("tombola")
    batch, batches, generator = 2**16, 2**8, np.random.default_rng(0)
    experiment = {
        "samples": batch * batches,
        "inputs": {"a": "uniform()", "b": "uniform()"},
        "outputs": {"m": "mean(area(a, b))"},
    }
    ours, results = bench.timed(
        lambda: tombola.run(experiment, functions={"area": area}, device="cpu", threads=1)
    )
    theirs, mean = bench.timed(
        lambda: np.mean([area(*generator.random((2, batch))).mean() for _ in range(batches)])
    )
    agree("function", float(results["m"].value), float(mean), 1e-3)
    yield Row("a Python function", batch * batches / ours, "numpy", batch * batches / theirs)


JOBS = [function]
