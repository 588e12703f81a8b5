"""Models that Python's functions compute."""

import itertools
import signal
import traceback

import numpy as np
import pytest
import tombola
from conftest import DEVICE

BEAM = {
    "samples": 1000,
    "inputs": {"P": "uniform(1, 3)", "L": "uniform(0.5, 1)"},
    "model": {"b": "beam(P, length=2*L)"},
    "outputs": {"sag": "mean(b.tip)", "worst": "top(b.stress, 2, show=[P, b.tip])"},
}


class Beam:
    def __init__(self, after=None, act=None):
        self.loads, self.after, self.act = [], after, act

    def __call__(self, load, length):
        if self.after is not None and self.rows() >= self.after:
            self.act()
        self.loads.append(load)
        return {"tip": load * length**3 / 3, "stress": load * length}

    def rows(self):
        return sum(map(len, self.loads))


def run(experiment, function, **options):
    return tombola.run(experiment, functions={"beam": function}, device=DEVICE, **options)


def test_a_long_run_sends_each_sample_once_and_forgets_most(tmp_path):
    beam = Beam()
    results = run(BEAM, beam, samples=2**21 + 5, output="out.h5")
    assert results.attrs["calls"] == beam.rows() == 2**21 + 5
    assert abs(results["sag"].value - 2.5) < 4 * results["sag"].std_error < 0.01
    assert (tmp_path / "out.h5.calls").stat().st_size < 40e6
    again = run(BEAM, beam, samples=2**21 + 5, output="out.h5", resume=True)
    assert again.attrs["calls"] == 0
    np.testing.assert_array_equal(again["worst"].value, results["worst"].value)


@pytest.mark.parametrize("entry", [None, "0*x", {"command": ["false"], "results": ["y"]}])
def test_an_array_is_the_value_and_an_entry_is_replaced(entry):
    experiment = {
        "samples": 100,
        "inputs": {"u": "uniform(size=3)"},
        "model": {"y": "beam(u)", **({"beam(x)": entry} if entry else {})},
        "outputs": {"gap": "max(abs(y - u[0] - 2*u[2]))"},
    }
    assert run(experiment, lambda x: x @ [1, 0, 2])["gap"].value < 1e-15


def test_an_exception_reaches_the_caller_and_the_run_can_go_on():
    def mesh():
        raise ZeroDivisionError("the mesh is inside out")

    first, second = Beam(500, mesh), Beam()
    with pytest.raises(ZeroDivisionError, match="inside out") as caught:
        run(BEAM, first, output="out.h5")
    assert traceback.extract_tb(caught.tb)[-1].name == "mesh"
    assert run(BEAM, second, output="out.h5", resume=True).attrs["samples"] == 1000
    assert first.rows() + second.rows() == 1000


def test_ctrl_c_in_a_function_leaves_the_results_so_far():
    with pytest.raises(tombola.Interrupted) as caught:
        run(BEAM, Beam(500, lambda: signal.raise_signal(signal.SIGINT)))
    assert 256 <= caught.value.results.attrs["samples"] < 1000


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        (lambda x: x, "must return a dict"),
        (lambda x: {"tip": x}, "reads its 'stress'"),
        (lambda x: {"tip": x.sum(), "stress": x}, "a row for each sample"),
        (lambda x: {"tip": None, "stress": x}, "real numbers"),
        (lambda x: {"tip": x * 1j, "stress": x}, "real numbers"),
    ],
)
def test_a_wrong_result_is_named(returned, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        run(BEAM, lambda load, length: returned(load))


def test_a_function_that_is_never_called_gets_a_warning():
    with pytest.warns(UserWarning, match="never calls the function 'beam'"):
        run({**BEAM, "model": {}, "outputs": {"m": "mean(P)"}}, Beam())


def test_samples_that_share_their_calls_get_a_warning():
    experiment = {**BEAM, "inputs": {"P": "integers(1, 2)", "L": "choice([1, 2])"}}
    with pytest.warns(UserWarning, match="pass it a seed"):
        run(experiment, Beam())


def test_the_rounding_inside_a_function_loses_no_ties():
    tenths = np.array([101, 102, 103, 104, 105, 107, 108, 111, 106, 109])
    labels = [0, 1, 0, 0, 1, 1, 0, 1, 0, 1]
    sums = [tenths[list(rows)].sum() for rows in itertools.combinations(range(10), 5)]
    experiment = {
        "sampler": "all",
        "inputs": {"g": f"shuffle({labels})"},
        "outputs": {"p": "pvalue(beam(g))"},
    }
    results = run(experiment, lambda g: g @ (tenths / 10) / 5 - (1 - g) @ (tenths / 10) / 5)
    assert results["p"].value == pytest.approx(np.mean(sums >= tenths @ labels))
