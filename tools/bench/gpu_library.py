"""The library's bulk calls on a GPU."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from compiling import call, compiled
from measure import Bench, Row, agree


def nvcc() -> list[str]:
    return ["nvcc", "-arch=sm_{}{}".format(*torch.cuda.get_device_capability())]


def library(bench: Bench) -> ctypes.CDLL:
    command = [*nvcc(), "-shared", "-Xcompiler=-fPIC"]
    return ctypes.CDLL(str(compiled(bench.tombola.parent, "gpu_library.cu", command)))


def seconds(bench: Bench, work: Callable[[], Any], calls: int = 10) -> float:
    """Of one call among several that are queued together."""

    def several() -> None:
        for _ in range(calls):
            work()
        torch.cuda.synchronize()

    return bench.timed(several)[0] / calls


def halton(bench: Bench) -> Iterator[Row]:
    calls, count = library(bench), 2**26
    out = torch.empty(count, 8, device="cuda", dtype=torch.float64)
    theirs = seconds(bench, lambda: out.fill_(0.123))
    ours = seconds(bench, lambda: call(calls.halton, out.data_ptr(), count))
    agree("Halton", float(out.prod(1).mean()), 2**-8, 1e-7)
    yield Row("Halton points", out.numel() / ours, "writing a constant", out.numel() / theirs)


def shuffle(bench: Bench) -> Iterator[Row]:
    calls = library(bench)
    for name, count in (("2^28", 2**28), ("2^24", 2**24), ("0.516 * 2^28", int(0.516 * 2**28))):
        items = torch.arange(count, device="cuda", dtype=torch.int32)
        out = torch.empty_like(items)
        ours = seconds(bench, partial(call, calls.shuffle, items.data_ptr(), count))
        agree("shuffle", int(torch.bincount(items).count_nonzero()), count, 0)
        agree("shuffle", float((items[1:] > items[:-1]).double().mean()), 0.5, 0.001)
        peer = partial(call, calls.thrust_shuffle, items.data_ptr(), out.data_ptr(), count)
        yield Row(
            f"shuffle {name}", count / ours, "thrust::shuffle_copy", count / seconds(bench, peer)
        )


def permutations(bench: Bench) -> Iterator[Row]:
    calls = library(bench)

    def by_torch(count: int, n: int) -> Any:
        return torch.rand(count, n, device="cuda").argsort(dim=1)

    for n in (7, 100, 1000):
        count = 2**28 // n
        out = torch.empty(count, n, device="cuda", dtype=torch.int32)
        times = []
        for function in (calls.permutations, calls.cub_permutations):
            times.append(seconds(bench, partial(call, function, out.data_ptr(), n, count)))
            agree("permutations", int((out.sort(1)[0] != torch.arange(n).cuda()).sum()), 0, 0)
            agree("permutations", float(out[:, 0].double().mean()) / (n - 1), 0.5, 0.005)
            out.zero_()
        peer, theirs = "CUB's sort", times[1]
        if (other := seconds(bench, partial(by_torch, count, n), 1)) < theirs:
            peer, theirs = "torch's sort", other
        yield Row(f"permutations of {n}", out.numel() / times[0], peer, out.numel() / theirs)


def histogram(bench: Bench) -> Iterator[Row]:
    calls, count = library(bench), 2**30
    values = torch.rand(count, device="cuda")
    for bins, crowded in ((256, 0), (10**4, 0), (10**5, 0), (10**6, 0), (2**24, 0), (10**5, 0.9)):
        values[torch.rand(count, device="cuda") < crowded] = 0.123456
        counts = torch.empty(bins, device="cuda", dtype=torch.int64)
        narrow = torch.empty(bins, device="cuda", dtype=torch.int32)
        arguments = (values.data_ptr(), count, bins)
        ours = seconds(bench, partial(call, calls.histogram, *arguments, counts.data_ptr()))
        expected = torch.bincount((values.double() * bins).long(), minlength=bins)
        agree("histogram", int((counts - expected).abs().sum()), 0, count * 1e-5)
        times = {"torch.histc": seconds(bench, partial(torch.histc, values, bins, 0, 1), 1)}
        by_cub = partial(call, calls.cub_histogram, *arguments, narrow.data_ptr())
        if by_cub():
            times["CUB"] = seconds(bench, by_cub, 10 if bins <= 256 else 1)
        peer = min(times, key=times.__getitem__)
        name = f"histogram, {bins} bins" + (", 90% in one" if crowded else "")
        yield Row(name, count / ours, peer, count / times[peer])


JOBS = [halton, shuffle, permutations, histogram]
