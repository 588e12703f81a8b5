"""The library's bulk calls on one CPU core."""

import ctypes
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from compiling import call, compiled
from measure import Bench, Row, agree


def library(bench: Bench) -> ctypes.CDLL:
    folder = bench.tombola.parent
    options = ["-shared", "-fPIC", f"-L{folder}", f"-Wl,-rpath,{folder}", "-ltombola"]
    command = ["g++", "-march=native", *options]
    return ctypes.CDLL(str(compiled(folder, "cpu_library.cpp", command)))


def shuffle(bench: Bench) -> Iterator[Row]:
    calls, count = library(bench), 2**24
    items: Any = np.arange(count, dtype=np.uint32)
    ours, _ = bench.timed(lambda: call(calls.shuffle, items.ctypes.data, count))
    agree("shuffle", int(np.count_nonzero(np.bincount(items))), count, 0)
    agree("shuffle", float(np.mean(items[1:] > items[:-1])), 0.5, 0.001)
    theirs, _ = bench.timed(lambda: call(calls.standard_shuffle, items.ctypes.data, count))
    yield Row("shuffle 2^24", count / ours, "std::shuffle", count / theirs)


def histogram(bench: Bench) -> Iterator[Row]:
    import boost_histogram as bh

    calls, values = library(bench), np.random.default_rng(0).random(2**24)

    def peer(bins: int) -> Any:
        axis = bh.axis.Regular(bins, 0, 1)
        return bh.Histogram(axis, storage=bh.storage.Int64()).fill(values).values()

    for bins in (256, 10**5):
        counts: Any = np.zeros(bins, np.int64)
        arguments = (values.ctypes.data, len(values), bins, counts.ctypes.data)
        ours, _ = bench.timed(partial(call, calls.histogram, *arguments))
        theirs, expected = bench.timed(partial(peer, bins))
        agree("histogram", np.abs(counts - expected).max(), 0, 1)
        yield Row(
            f"histogram, {bins} bins", len(values) / ours, "boost-histogram", len(values) / theirs
        )


JOBS = [shuffle, histogram]
